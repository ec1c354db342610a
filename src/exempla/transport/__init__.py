"""The exact Earth Mover's Distance (Rubner, Tomasi and Guibas, 2000). Arrays in, arrays out."""

from exempla.transport.many import Signature, nearest_emd, pairwise_emd
from exempla.transport.pair import Transport, emd, emd_bound, emd_flow

__all__ = ["Signature", "Transport", "emd", "emd_bound", "emd_flow", "nearest_emd", "pairwise_emd"]
