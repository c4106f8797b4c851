"""The ways to guess, each imported only when it is used: all but the first need pynini."""

DEFAULT_METHOD = "lexical"
METHODS = {
    DEFAULT_METHOD: "simulators.methods.lexical:Lexical.guess",
    "confmat": "simulators.methods.serai:Systems.confmat",
    "confmat-sampled": "simulators.methods.serai:Systems.confmat_sampled",
    "seq2seq": "simulators.methods.serai:Systems.seq2seq",
    "seq2seq-sampled": "simulators.methods.serai:Systems.seq2seq_sampled",
    "combined": "simulators.methods.serai:Systems.combined",
}
