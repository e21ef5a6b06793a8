"""Runs llama.cpp's real server on loopback, with SmolLM2."""

import contextlib
import json
import socket
import subprocess
from pathlib import Path

import requests

from support.project import until

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"


def convert(output):
    """Writes the model as GGUF. conda-forge's llama.cpp comes without its converter."""
    import gguf
    import huggingface_hub
    import safetensors.torch

    files = ["config.json", "tokenizer.json", "tokenizer_config.json", "model.safetensors"]
    *described, weights = (Path(huggingface_hub.hf_hub_download(MODEL, name)) for name in files)
    config, tokenizer, chat = (json.loads(path.read_bytes()) for path in described)

    writer = gguf.GGUFWriter(output, "llama")
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(config["num_attention_heads"])
    writer.add_head_count_kv(config["num_key_value_heads"])
    writer.add_rope_freq_base(config["rope_theta"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])

    ids, special = tokenizer["model"]["vocab"], {t["content"] for t in tokenizer["added_tokens"]}
    tokens, types = sorted(ids, key=ids.get), gguf.TokenType
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list(tokens)
    writer.add_token_types([types.CONTROL if t in special else types.NORMAL for t in tokens])
    writer.add_token_merges(tokenizer["model"]["merges"])
    writer.add_bos_token_id(config["bos_token_id"])
    writer.add_eos_token_id(config["eos_token_id"])
    writer.add_add_bos_token(False)
    writer.add_chat_template(chat["chat_template"])

    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    head_width = config["hidden_size"] // config["num_attention_heads"]
    for name, tensor in safetensors.torch.load_file(weights).items():
        array = tensor.float().numpy()
        if name.endswith(("q_proj.weight", "k_proj.weight")):
            # transformers rotates a head's two halves, and llama.cpp its neighbouring rows.
            halves = array.reshape(-1, 2, head_width // 2, array.shape[1])
            array = halves.swapaxes(1, 2).reshape(array.shape)
        kind = gguf.GGMLQuantizationType["Q8_0" if array.ndim == 2 else "F32"]
        known_as = names.get_name(name, try_suffixes=[".weight"])
        writer.add_tensor(known_as, gguf.quantize(array, kind), raw_dtype=kind)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


@contextlib.contextmanager
def serving(model, key):
    """Yields the server's base address once it has loaded the GGUF file."""
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    options = {"model": model, "host": "127.0.0.1", "port": port, "api-key": key, "threads": 1}
    options |= {"parallel": 2, "ctx-size": 2048}
    command = ["llama-server", *(str(w) for k, v in options.items() for w in (f"--{k}", v))]
    log = model.with_suffix(".log")

    def is_ready():
        assert server.poll() is None, log.read_text()
        with contextlib.suppress(requests.ConnectionError):
            return requests.get(f"http://127.0.0.1:{port}/health", timeout=10).ok

    with log.open("w") as file, subprocess.Popen(command, stdout=file, stderr=file) as server:
        try:
            until(is_ready)
            yield f"http://127.0.0.1:{port}/v1"
        finally:
            server.kill()
