"""Which tokens may come next, worked out for all beams at once and without waiting for the GPU."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import inf

import torch
from torch import Tensor


@dataclass(frozen=True, slots=True)
class TokenRules:
    """What Whisper may write.

    Attributes
    ----------
    never, never_first : Tensor
        For each token, minus infinity if it is ruled out, and otherwise 0.
    end, no_timestamps : int
        The token that ends a text, and the one that ends its prompt.
    banned_repeat : int
        No run of so many tokens recurs. With 0, any may.
    """

    never: Tensor
    never_first: Tensor
    end: int
    no_timestamps: int
    banned_repeat: int = 0

    def log_probabilities(self, logits: Tensor, written: Tensor) -> Tensor:
        """In float32, from `logits` (windows, beams, vocabulary) and `written` (windows, beams, tokens)."""
        logits = logits + (self.never if written.shape[-1] else self.never_first)
        if 0 < self.banned_repeat <= written.shape[-1]:
            runs = written.unfold(-1, self.banned_repeat, 1)
            recurs = (runs[..., :-1] == runs[..., -1:, 1:]).all(-1)
            logits.scatter_add_(-1, runs[..., -1], torch.where(recurs, -inf, 0.0))
        return logits.log_softmax(-1)


def ruled_out(tokens: Sequence[int], n_tokens: int, device: torch.device) -> Tensor:
    """For each of `n_tokens`, minus infinity if it is among `tokens`, and otherwise 0."""
    listed = torch.tensor(tokens, dtype=torch.long, device=device)
    return torch.where(torch.isin(torch.arange(n_tokens, device=device), listed), -inf, 0.0)
