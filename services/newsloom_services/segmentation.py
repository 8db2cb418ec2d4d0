"""Stage 1 as a service."""

from newsloom.analysed import Language
from newsloom.entities.originals import gives_originals
from newsloom.text.segmenter import Segmenter
from newsloom.v1 import bus_pb2, segmentation_pb2, segmentation_pb2_grpc
from newsloom.wire.analysis import write_segmented
from newsloom.wire.stories import read_excerpt, read_story
from newsloom_services.bus.topology import SEGMENTED, SUBMITTED
from newsloom_services.runtime import warm_up as warm_up
from newsloom_services.runtime.process import Process
from newsloom_services.runtime.server import Context
from newsloom_services.runtime.worker import Worker


class Segmentation(segmentation_pb2_grpc.SegmentationServiceServicer):
    def __init__(self, process: Process) -> None:
        self._segmenter = Segmenter(process.config)
        self._has_own_names = process.config.entities.has_own
        for story in warm_up.STORIES:
            self._segmenter(story)
        worker = Worker(process, SUBMITTED, SEGMENTED, self._step)
        self.run, self.pending = worker.run, worker.pending
        service = segmentation_pb2.DESCRIPTOR.services_by_name["SegmentationService"]
        process.server.expose(service, self)

    def _step(self, item: bus_pb2.Item) -> None:
        story = read_excerpt(item.story)
        segmented = self._segmenter(story)
        write_segmented(segmented, item.segmentation)
        # Vectorization reads the text for the user's own names, for originals in brackets, and to
        # gloss a story that has no title.
        untitled = segmented.language is Language.CHINESE and not story.title.strip()
        if item.as_submitted and not (
            self._has_own_names or untitled or gives_originals(story.text)
        ):
            item.story.ClearField("text")

    async def Segment(
        self, request: segmentation_pb2.SegmentRequest, context: Context
    ) -> segmentation_pb2.SegmentResponse:
        segmented = self._segmenter(read_story(request.story))
        words = segmented.words.split("\n")
        response = segmentation_pb2.SegmentResponse(words=[words[i] for i in segmented.order])
        write_segmented(segmented, response.segmentation)
        return response
