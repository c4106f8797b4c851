import io
import json

import pytest
import sentencepiece
import torch
import transformers

PAIRS = {
    "The house is old.": "البيت قديم.",
    "The water is cold.": "الماء بارد.",
    "The house is cold.": "البيت بارد.",
    "Where is the water?": "أين الماء؟",
}


@pytest.fixture(scope="session")
def arabic():
    return PAIRS


@pytest.fixture(scope="session")
def marian(tmp_path_factory):
    """A small English-to-Arabic model, saved as OPUS-MT's are: a pickle in the old layout, and a language tag."""
    folder = tmp_path_factory.mktemp("marian")
    pieces = ["</s>", "<unk>", ">>ara<<", ">>arz<<"]
    for name, texts in (("source.spm", PAIRS), ("target.spm", PAIRS.values())):
        model = io.BytesIO()
        sentencepiece.SentencePieceTrainer.train(
            sentence_iterator=iter(texts), model_writer=model, vocab_size=30, hard_vocab_limit=False, minloglevel=2
        )
        (folder / name).write_bytes(model.getvalue())
        processor = sentencepiece.SentencePieceProcessor(model_proto=model.getvalue())
        pieces += map(processor.id_to_piece, range(3, len(processor)))
    ids = {piece: index for index, piece in enumerate([*dict.fromkeys(pieces), "<pad>"])}
    (folder / "vocab.json").write_text(json.dumps(ids))
    tokeniser = transformers.MarianTokenizer(
        *(str(folder / name) for name in ("source.spm", "target.spm", "vocab.json"))
    )

    torch.manual_seed(0)
    sizes = {"layers": 2, "attention_heads": 2, "ffn_dim": 64}
    config = transformers.MarianConfig(
        **{f"{side}_{name}": size for side in ("encoder", "decoder") for name, size in sizes.items()},
        **dict.fromkeys(["pad_token_id", "decoder_start_token_id"], ids["<pad>"]),
        vocab_size=len(ids),
        d_model=32,
        eos_token_id=0,
        activation_function="swish",
        scale_embedding=True,
        dropout=0.0,
    )
    model = transformers.MarianMTModel(config)
    batch = tokeniser(
        [f">>ara<< {text}" for text in PAIRS], text_target=[*PAIRS.values()], padding=True, return_tensors="pt"
    )
    batch["labels"][batch["labels"] == ids["<pad>"]] = -100
    optimiser = torch.optim.Adam(model.parameters(), 3e-3)
    for _ in range(200):
        optimiser.zero_grad()
        model(**batch).loss.backward()
        optimiser.step()
        model.get_input_embeddings().weight.data[ids["<pad>"]] = 0
    config.save_pretrained(folder)
    torch.save(model.state_dict(), folder / "pytorch_model.bin", _use_new_zipfile_serialization=False)
    return folder, model.eval(), tokeniser
