import asyncio
import random

from mtgraph.errors import TransientError
from mtgraph.server.batching import Batcher, Failure
from support.serving import Model


def test_a_small_request_does_not_wait_for_the_end_of_a_large_one():
    async def main():
        model = Model()
        batcher = Batcher("only", model, batch_characters=20)
        large = batcher.submit(["large"] * 100)
        await asyncio.sleep(0)  # in which the first batch starts
        assert (await batcher.submit(["small"]))[0].text == "SMALL"
        assert not large.done()
        assert "small" in model.batches[1]
        assert [each.text for each in await large] == ["LARGE"] * 100

    asyncio.run(main())


def test_each_request_gets_its_own_outcomes_whatever_the_others_do():
    def change(text):
        if text.endswith("7"):
            raise ValueError
        return text.upper()

    async def client(batcher, name, chance):
        await asyncio.sleep(chance.random() / 50)
        texts = [f"{name}-{chance.randrange(100)}" for _ in range(chance.randrange(12))]
        answer = batcher.submit(texts)
        if chance.random() < 0.2:
            await asyncio.sleep(chance.random() / 50)
            answer.cancel()
            return
        found = [None if isinstance(each, Failure) else each.text for each in await answer]
        assert found == [None if text.endswith("7") else text.upper() for text in texts]

    async def main():
        batcher = Batcher("only", Model(change=change), batch_characters=100)
        clients = (client(batcher, f"c{seed}", random.Random(seed)) for seed in range(100))
        await asyncio.wait_for(asyncio.gather(*clients), 60)

    asyncio.run(main())


def test_a_model_that_is_unavailable_is_asked_once_and_its_error_logged_without_text(caplog):
    def change(text):
        raise TransientError(f"the endpoint refused '{text}'")

    async def main():
        return await Batcher("only", model, batch_characters=100).submit(["my secret", "e"])

    model = Model(change=change)
    assert [outcome.status for outcome in asyncio.run(main())] == [503, 503]
    assert len(model.batches) == 1
    assert caplog.messages == ["only: the endpoint refused '…'"]
