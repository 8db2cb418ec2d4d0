import asyncio

from newsloom_services.gateway.web import event_stream


def test_a_quiet_stream_is_kept_alive_and_ends_with_its_reader(monkeypatch):
    monkeypatch.setattr(event_stream, "_KEEPALIVE_SECONDS", 0)

    async def main():
        ended = asyncio.Event()

        async def nothing():
            try:
                yield await asyncio.Future()
            finally:
                ended.set()

        stream = event_stream.event_stream(([], 7, True), nothing())
        assert [await anext(stream) for _ in range(3)] == [b"id: 7\n\n", b":\n\n", b":\n\n"]
        await stream.aclose()
        await asyncio.wait_for(ended.wait(), 60)

    asyncio.run(main())
