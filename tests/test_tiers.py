import huggingface_hub
import pytest
from huggingface_hub.errors import HfHubHTTPError

from support import tiers


def test_a_download_fails_in_a_test_that_is_not_marked():
    with pytest.raises(HfHubHTTPError, match=tiers.HUB_IS_OFF):
        huggingface_hub.model_info("google-t5/t5-small")
