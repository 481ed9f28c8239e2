"""A process that rewrites clips 1 to 3 and reports each finished write: DB FIRST_VERSION COUNT."""

import sys

from samples import versioned

from sgraph.errors import StoreError
from sgraph.store import open_store

if __name__ == "__main__":
    store, first, count = open_store(sys.argv[1]), int(sys.argv[2]), int(sys.argv[3])
    try:
        for version in range(first, first + count):
            store.write([versioned(number, version) for number in (1, 2, 3)])
            print(version, flush=True)
            if "remove" in sys.argv:
                store.remove(versioned(3, version).clip.id)
    except StoreError as error:
        sys.exit(str(error))
