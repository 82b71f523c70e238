"""Which tokens may come next, worked out for all beams at once and without waiting for the GPU."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import inf

import torch
from torch import Tensor

_LATEST_FIRST_TIMESTAMP = 50  # one second


@dataclass(frozen=True, slots=True)
class TokenRules:
    """What Whisper may write.

    Attributes
    ----------
    never, never_first : Tensor
        For each token, minus infinity if it is ruled out, and otherwise 0.
    end, no_timestamps : int
        Two tokens. Text comes before the first, and timestamps after the second.
    banned_repeat : int
        No run of so many tokens recurs. With 0, any may.
    timestamps : bool
        Whether the text is written in segments between timestamps.
    """

    never: Tensor
    never_first: Tensor
    end: int
    no_timestamps: int
    banned_repeat: int = 0
    timestamps: bool = False

    def log_probabilities(self, logits: Tensor, written: Tensor) -> Tensor:
        """In float32, from `logits` (windows, beams, vocabulary) and `written` (windows, beams, tokens)."""
        logits = logits + (self.never if written.shape[-1] else self.never_first)
        if 0 < self.banned_repeat <= written.shape[-1]:
            runs = written.unfold(-1, self.banned_repeat, 1)
            recurs = (runs[..., :-1] == runs[..., -1:, 1:]).all(-1)
            logits.scatter_add_(-1, runs[..., -1], torch.where(recurs, -inf, 0.0))
        if self.timestamps:
            self._keep_to_segments(logits, written)
        return logits.log_softmax(-1)

    def _keep_to_segments(self, logits: Tensor, written: Tensor) -> None:
        """A segment opens and closes with a timestamp, and time never goes back (Radford et al. 2023)."""
        first = self.no_timestamps + 1
        others, stamps = logits[..., :first], logits[..., first:]
        others[..., self.no_timestamps].fill_(-inf)
        if not written.shape[-1]:
            others.fill_(-inf)
            stamps[..., _LATEST_FIRST_TIMESTAMP + 1 :].fill_(-inf)
            return
        is_stamp = written[..., -2:] >= first
        just_opened = is_stamp.all(-1, keepdim=True)
        just_closed = is_stamp[..., -1:] & ~just_opened
        earliest = written.amax(-1, keepdim=True) + ~just_closed
        too_early = torch.arange(first, logits.shape[-1], device=logits.device) < earliest
        stamps.masked_fill_(just_opened | too_early, -inf)
        others[..., : self.end].masked_fill_(just_closed, -inf)
        others.masked_fill_(stamps.logsumexp(-1, keepdim=True) > others.amax(-1, keepdim=True), -inf)


def ruled_out(tokens: Sequence[int], n_tokens: int, device: torch.device) -> Tensor:
    """For each of `n_tokens`, minus infinity if it is among `tokens`, and otherwise 0."""
    listed = torch.tensor(tokens, dtype=torch.long, device=device)
    return torch.where(torch.isin(torch.arange(n_tokens, device=device), listed), -inf, 0.0)
