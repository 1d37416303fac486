"""What `pparc predict - --stream` adds to the Python call, one sentence at a time.

    python bench/round_trip.py [--model fast] [--sentences 2000]

Each tagged sentence of EWT dev goes to the hook in this process and to pparc in another, in turn.
The clients of examples/clients speak the same protocol. Run it on a quiet machine.
"""

import argparse
import subprocess
import sys
import time
from itertools import takewhile
from statistics import median

import pparc
from common import data, hardware
from pparc.workflows.benchmark import sentence_ms


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", default="fast")
    parser.add_argument("--sentences", type=int, default=2000)
    options = parser.parse_args()
    hook = pparc.PPArcHook(pparc.load_model(options.model, threads=1))
    command = [sys.executable, "-m", "pparc", "predict", "-", "--stream", "--threads=1"]
    direct, streamed = [], []
    with subprocess.Popen(
        [*command, "--model", options.model], stdin=subprocess.PIPE, stdout=subprocess.PIPE
    ) as server:
        for gold in data("ewt:dev")[: options.sentences]:
            sentence = pparc.Sentence(gold.words, gold.tags, fine_tags=gold.fine_tags)
            request = pparc.to_conllu(sentence).serialize().encode()
            direct += sentence_ms(hook, [sentence], 0)
            started = time.perf_counter()
            server.stdin.write(request)
            server.stdin.flush()
            reply = b"".join(takewhile(bytes.strip, server.stdout))
            streamed.append(1000 * (time.perf_counter() - started))
            assert reply.count(b"\n") == len(sentence), reply
    added = median(b - a for a, b in zip(direct, streamed, strict=True))
    print(f"Medians over {len(direct):,} sentences, on {hardware()}:")
    print(f"Python call {median(direct):.3f} ms; round trip {median(streamed):.3f} ms; ", end="")
    print(f"difference {added:.3f} ms")


if __name__ == "__main__":
    main()
