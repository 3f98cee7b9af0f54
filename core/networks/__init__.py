"""The networks, all behind `base.Network`. Start reading at `gru_seq2seq.py`."""
