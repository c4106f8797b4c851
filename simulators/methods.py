"""The ways to guess, each imported only when it is used: all but the first need pynini."""

DEFAULT_METHOD = "lexical"
METHODS = {
    DEFAULT_METHOD: "simulators.lexical.system:Lexical.guess",
    "confmat": "simulators.serai.systems:Systems.confmat",
    "confmat-sampled": "simulators.serai.systems:Systems.confmat_sampled",
    "seq2seq": "simulators.serai.systems:Systems.seq2seq",
    "seq2seq-sampled": "simulators.serai.systems:Systems.seq2seq_sampled",
    "combined": "simulators.serai.systems:Systems.combined",
}
