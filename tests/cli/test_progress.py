from mtgraph.cli.progress import Progress


def test_a_training_shows_its_loss_validation_and_speed_even_while_it_validates():
    def reports(time, activity, done, total=None, **counts):
        event = {"event": "progress", "time": time, "activity": activity, "done": done}
        progress.update(event | {"total": total, "counts": counts})

    progress = Progress()
    assert (progress.activity(), progress.measurements()) == ("starting", "")
    reports(100, "training", 50, 100, tokens=50_000)  # It has resumed.
    progress.update({"event": "metrics", "values": {"loss": 4.25, "learning_rate": 0.1}})
    reports(105, "training", 55, 100, tokens=60_000)
    reports(106, "validating", 0)
    assert progress.activity() == "validating"
    assert progress.measurements() == "loss 4.250, 2,000 tokens/s"
    progress.update({"event": "metrics", "values": {"validation_chrf": 31.26}})
    reports(120, "training", 60, 100, tokens=70_000)
    assert progress.activity() == "training 60%, 1:20 left"
    assert progress.measurements() == "loss 4.250, validation chrF 31.3, 1,000 tokens/s"
