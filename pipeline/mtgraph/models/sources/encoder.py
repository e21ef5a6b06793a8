"""A sentence encoder, which scores pairs or rewards translations."""

from mtgraph.models.sources.base import Request
from mtgraph.tools import hub


def fetch(request: Request) -> dict[str, str]:
    marks = "modules.json", "config.json"
    return request.copy_safetensors([*hub.OTHER_FRAMEWORKS, ".git*"], *marks)
