"""One typed answer as a whole process, against a script that only runs the same encoder in transformers.

python -m benchmarks.startup

The three take turns, five times each, after one untimed round that downloads and converts the weights.
Every run starts with an empty feature cache. phqlab is byte-compiled first, as pip leaves every library.
"""

import compileall
import sys
import tempfile
from pathlib import Path
from statistics import median

import phqlab
from benchmarks.common import PHQLAB, Cost, print_table, run
from phqlab.io.weights.encoders import find_weights

N_RUNS = 5
ANSWER = (
    "Most days I have felt low and tired. I wake at four and cannot get back to sleep, and I have stopped "
    "seeing my friends. Work is still all right, though it takes me longer to concentrate than it used to."
)
PEER = """
import pathlib, sys, torch
from transformers import AutoModel, AutoTokenizer
text = pathlib.Path(sys.argv[2]).read_text()
tokens = AutoTokenizer.from_pretrained(sys.argv[1])(text, return_tensors="pt")
with torch.inference_mode():
    print(AutoModel.from_pretrained(sys.argv[1])(**tokens).last_hidden_state.mean(1).shape)
"""
FUNCTION = "import sys, phqlab; assert phqlab.score(sys.argv[1], cache=sys.argv[2])['predicted'].count() == 1"


def one_round(encoder: Path) -> dict[str, Cost]:
    with tempfile.TemporaryDirectory() as folder:
        (answer := Path(folder, "answer.txt")).write_text(ANSWER, "utf-8")
        return {
            "the encoder alone, in transformers": run(sys.executable, "-c", PEER, encoder, answer),
            "`phqlab score`": run(*PHQLAB, "score", answer, "--cache", Path(folder, "command")),
            "`phqlab.score`": run(sys.executable, "-c", FUNCTION, answer, Path(folder, "function")),
        }


def main() -> None:
    compileall.compile_dir(Path(phqlab.__file__).parent, quiet=1)
    encoder = find_weights(phqlab.load_model().inputs.text_encoder).folder
    _, *rounds = (one_round(encoder) for _ in range(1 + N_RUNS))
    seconds = {name: [each[name].seconds for each in rounds] for name in rounds[0]}
    peer_s = median(next(iter(seconds.values())))
    print_table(
        ["One typed answer", "Median", "Range", "Speed-up", "Peak memory"],
        (
            [
                name,
                f"{median(times):.2f} s",
                f"{min(times):.2f} to {max(times):.2f} s",
                f"{peer_s / median(times):.1f}x",
                f"{max(each[name].peak_gb for each in rounds):.2f} GB",
            ]
            for name, times in seconds.items()
        ),
    )


if __name__ == "__main__":
    main()
