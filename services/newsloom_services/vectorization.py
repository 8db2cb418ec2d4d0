"""Stage 3 as a service."""

from newsloom.story import Excerpt
from newsloom.v1 import bus_pb2, vectorization_pb2, vectorization_pb2_grpc
from newsloom.vectors.vectorizer import Vectorizer
from newsloom.wire.analysis import read_segmented, read_translated, write_analysed, write_kind
from newsloom.wire.stories import read_excerpt, read_story
from newsloom_services.bus.topology import TRANSLATED, VECTORIZED
from newsloom_services.runtime import warm_up as warm_up
from newsloom_services.runtime.process import Process
from newsloom_services.runtime.raw_stories import RawStories
from newsloom_services.runtime.server import Context
from newsloom_services.runtime.worker import Worker


class Vectorization(vectorization_pb2_grpc.VectorizationServiceServicer):
    def __init__(self, process: Process) -> None:
        self._vectorizer = Vectorizer(process.config)
        self._vectorizer(warm_up.translated())
        self._characters = process.config.text.max_characters
        self._raw = RawStories(process.config)
        worker = Worker(process, TRANSLATED, VECTORIZED, self._step)
        self.run, self.pending = worker.run, worker.pending
        service = vectorization_pb2.DESCRIPTOR.services_by_name["VectorizationService"]
        process.server.expose(service, self)

    def _step(self, item: bus_pb2.Item) -> None:
        excerpt = Excerpt.of(read_excerpt(item.story), self._characters)
        segmented = read_segmented(excerpt, item.segmentation)
        analysed = self._vectorizer(read_translated(segmented, item.translation))
        write_analysed(analysed, item.analysis)
        item.ClearField("segmentation")
        item.ClearField("translation")

    async def Vectorize(
        self, request: vectorization_pb2.VectorizeRequest, context: Context
    ) -> vectorization_pb2.VectorizeResponse:
        story = read_story(request.story)
        analysed = (await self._raw.analyser())(story)
        response = vectorization_pb2.VectorizeResponse()
        write_analysed(analysed, response.analysis)
        vector = analysed.vector
        labels = vector.labels.split("\n")
        for index in (-vector.weights).argsort(kind="stable").tolist():
            if labels[index]:
                kind, weight = write_kind(int(vector.kinds[index])), vector.weights[index]
                response.terms.add(label=labels[index], kind=kind, weight=weight)
        return response
