"""Praat's side of `noisy.py`. It runs in an environment that has praat-parselmouth.

python praat_peer.py sample GRAMMAR TRIALS NOISE OUT     writes a PairDistribution
python praat_peer.py learn GRAMMAR PAIRS REPLICATIONS OUT    prints CPU seconds
"""

import sys
import time

import parselmouth
from parselmouth.praat import call, run

if __name__ == "__main__":
    job, path, first, second, out = sys.argv[1:]
    run("random_initializeWithSeedUnsafelyButPredictably (0)")
    grammar = parselmouth.read(path)
    if job == "sample":
        call(grammar, "To PairDistribution", int(first), float(second)).save_as_text_file(out)
    else:
        pairs, start = parselmouth.read(first), time.process_time()
        # Praat's standard settings: noise 2, and four plasticities from 1 down by tenths.
        call([grammar, pairs], "Learn", 2.0, "Symmetric all", 1.0, int(second), 0.1, 4, 0.1, 1, 1)
        print(time.process_time() - start)
        grammar.save_as_text_file(out)
