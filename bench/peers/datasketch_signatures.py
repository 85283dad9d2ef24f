"""Signs the texts of a JSONL file with datasketch: 128 values over 5-word shingles."""
import json
import re
import sys
import time

from datasketch import MinHash

WORD = re.compile(r"\w+")
# Copying one spares each text the drawing of the permutations.
EMPTY = MinHash(num_perm=128)


def signature(text):
    words = WORD.findall(text.lower())
    minhash = EMPTY.copy()
    minhash.update_batch([" ".join(words[at:at + 5]).encode() for at in range(max(1, len(words) - 4))])
    return minhash


if __name__ == "__main__":
    with open(sys.argv[1], encoding="utf-8") as rows:
        texts = [json.loads(row)["text"] for row in rows]
    start = time.process_time()
    signatures = [signature(text) for text in texts]
    print(json.dumps({"texts": len(signatures), "cpuSeconds": time.process_time() - start}))
