"""The double of the queue's artifact endpoints, and of the storage behind them."""

from urllib.parse import quote

from support.cluster.routing import RefusedError, route


class Artifacts:
    """A base class of `Services`, which supplies `url`, `tasks` and `require`."""

    def __init__(self):
        self.artifacts = {}

    @route("GET", r"queue/v1/task/([\w-]+)/artifacts/(.+)")
    def artifact(self, held, _, task_id, name):
        self.require(held, [f"queue:get-artifact:{name}"])
        if name not in self.artifacts[task_id]:
            raise RefusedError(404, f"no artifact {name}")
        return {"storageType": "s3", "url": f"{self.url}/api/storage/{task_id}/{quote(name)}"}

    @route("GET", r"queue/v1/task/([\w-]+)/runs/(\d+)/artifacts/(.+)")
    def artifact_of_run(self, held, _, task_id, run, name):
        return self.artifact(held, None, task_id, f"{name}@{run}")

    @route("POST", r"queue/v1/task/([\w-]+)/runs/(\d+)/artifacts/(.+)")
    def create_artifact(self, held, request, task_id, run, name):
        self.require(held, [f"queue:create-artifact:{task_id}/{run}"])
        assert request["expires"] <= self.tasks[task_id]["expires"]
        assert f"{name}@{run}" not in self.artifacts[task_id]
        return request | {"putUrl": f"{self.url}/api/storage/{task_id}/{quote(name)}@{run}"}

    @route("PUT", r"storage/([\w-]+)/(.+)")
    def upload(self, held, content, task_id, name):
        self.artifacts[task_id][name] = content
        return {}

    @route("GET", r"storage/([\w-]+)/(.+)")
    def content(self, held, _, task_id, name):
        return self.artifacts[task_id][name]
