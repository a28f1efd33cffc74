import asyncio
import json

import pytest

from malgil.adapters.client import Client, ContextChange, NBestEntry, Refusal, Unreachable


def test_texts_lists_and_lattices_at_once(server):
    async def main():
        async with Client(server.url) as client:
            return await asyncio.gather(
                client.parse("a"),
                client.parse(["b", "x"]),
                client.parse([NBestEntry("x", score=-9), NBestEntry("c", score=-1)]),
                client.parse(lattice="0 1 d 0,0,\n1\n"),
            )

    assert [frame.text for frame in asyncio.run(main())] == ["a", "b", "c", "d"]


def test_partials_and_forwarded_messages_go_to_the_callback(server):
    async def main():
        replies = asyncio.Queue()
        async with Client(server.url, on_reply=replies.put_nowait) as client:
            await client.partial("to Se")
            partial = await replies.get()
            final = await client.parse("to Seoul")
            assert (partial.id, partial.final, final.final) == (final.id, False, True)
            await client.forward(json.dumps({"partial": "to Busan"}))
            assert not (await replies.get()).final
            await client.end()
            assert (await replies.get()).components[0].value == "Busan"

    asyncio.run(main())


def test_unanswered_finals_survive_a_restart_with_their_context(serve):
    first = serve(drain_seconds=0.01)

    async def main():
        async with Client(first.url) as client:
            client.configure(context=ContextChange(asked_slot="via"), threshold=0.95)
            parses = [asyncio.create_task(client.parse(text)) for text in ("hold", "Seoul")]
            await asyncio.to_thread(first.spotter.holding.wait)
            client.configure(context=ContextChange(asked_slot="avoid"))
            first.begin_stopping()
            await asyncio.to_thread(first.wait_until, first.has_stopped)
            parses.append(asyncio.create_task(client.parse("Busan")))
            second = serve(port=first.port)
            second.spotter.released.set()
            frames = await asyncio.gather(*parses)
            assert second.spotter.seen == ["hold", "Seoul", "Busan"]
            assert [frame.doubtful for frame in frames] == [[], ["via"], ["avoid"]]

    asyncio.run(main())


def test_refusals_raise_and_the_client_goes_on(serve):
    server = serve(max_message_bytes=1000)

    async def main():
        async with Client(server.url) as client:
            for size in (2000, 5000):  # the second makes the server close the connection
                with pytest.raises(Refusal) as refused:
                    await client.parse("a" * size)
                assert refused.value.code == "too_large"
            with pytest.raises(Refusal, match="threshold"):
                client.configure(threshold=2)
            assert (await client.parse("fine")).text == "fine"

    asyncio.run(main())


def test_a_wrong_token_fails_at_once_and_a_right_one_works(serve, monkeypatch):
    monkeypatch.setenv("MALGIL_TOKEN", "s3cret")
    server = serve()

    async def main(token):
        async with Client(server.url, token=token, timeout=600) as client:
            return (await client.parse("in")).text

    assert asyncio.run(main("s3cret")) == "in"
    with pytest.raises(Unreachable, match="HTTP 401"):
        asyncio.run(main("wrong"))


def test_a_parse_that_gets_no_answer_times_out(server):
    async def main():
        async with Client(server.url, timeout=60) as client:
            client.timeout = 0.05
            await client.parse("hold")

    with pytest.raises(Unreachable, match="no answer"):
        asyncio.run(main())
