"""Stage 2 as a service."""

from newsloom.gloss.translator import Translator
from newsloom.v1 import bus_pb2, translation_pb2, translation_pb2_grpc
from newsloom.wire.analysis import read_segmented, write_translated
from newsloom.wire.stories import read_excerpt, read_story
from newsloom_services.bus.topology import SEGMENTED, TRANSLATED
from newsloom_services.runtime import warm_up as warm_up
from newsloom_services.runtime.process import Process
from newsloom_services.runtime.raw_stories import RawStories
from newsloom_services.runtime.server import Context
from newsloom_services.runtime.worker import Worker


class Translation(translation_pb2_grpc.TranslationServiceServicer):
    def __init__(self, process: Process) -> None:
        self._translator = Translator(process.config)
        self._translator(warm_up.segmented())
        self._raw = RawStories(process.config)
        worker = Worker(process, SEGMENTED, TRANSLATED, self._step)
        self.run, self.pending = worker.run, worker.pending
        service = translation_pb2.DESCRIPTOR.services_by_name["TranslationService"]
        process.server.expose(service, self)

    def _step(self, item: bus_pb2.Item) -> None:
        segmented = read_segmented(read_excerpt(item.story), item.segmentation)
        write_translated(self._translator(segmented, in_words=False), item.translation)

    async def Translate(
        self, request: translation_pb2.TranslateRequest, context: Context
    ) -> translation_pb2.TranslateResponse:
        story = read_story(request.story)
        translated = self._translator((await self._raw.analyser()).segment(story))
        words = translated.segmented.words.split("\n")
        senses = translated.senses.split("\n")[:-1]
        response = translation_pb2.TranslateResponse()
        for source, sense, weight in zip(
            translated.sources.tolist(), senses, translated.weights.tolist(), strict=True
        ):
            response.glosses.add(word=words[source], sense=sense, weight=weight)
        return response
