"""Random loads, rollbacks and prunes, beside a table kept as a list."""

from collections import Counter

from seeded import seeds

HEADER = "k,g,v\n"


def text(rows):
    return HEADER + "".join(",".join(row) + "\n" for row in rows)


def without(rows, counts):
    """Whether each row is beyond the first so many of its like."""
    left = Counter(counts)
    for row in rows:
        left[row] -= 1
        yield left[row] < 0


def merged(table, message, group, by_key):
    """The new rows, and how many were removed."""
    keys = {row[0] for row in message}
    chosen = [group in (None, row[1]) and (not by_key or row[0] in keys) for row in table]
    old = [row for row, is_chosen in zip(table, chosen, strict=True) if is_chosen]
    goes = without(old, Counter(message))
    new = dict(enumerate(row for row, is_new in zip(message, without(message, old), strict=True) if is_new))
    places = {}
    for place, row in new.items():
        places.setdefault(row[0], []).append(place)
    rows, removed = [], 0
    for row, is_chosen in zip(table, chosen, strict=True):
        if not (is_chosen and next(goes)):
            rows.append(row)
            continue
        removed += 1
        if by_key and places.get(row[0]):
            rows.append(new.pop(places[row[0]].pop(0)))
    return rows + list(new.values()), removed


def random_load(keyway, rng, versions, size):
    current = max(versions, default=0)
    table = versions.get(current, [])
    count = rng.choice([1, 3, size // 20, size]) if versions else size
    message = [
        (str(rng.randrange(size)), rng.choice("abc"), rng.choice(["x", "y" * 30])) for _ in range(count)
    ]
    mode = rng.choice(["", "--append", "--key k", "--key k", "--key k"])
    group = rng.choice("abc") if versions and rng.random() < (0.3 if mode else 0.8) else None
    selected = [row for row in message if group in (None, row[1])]
    if mode == "--append":
        rows, removed = table + selected, 0
    elif mode or group:
        rows, removed = merged(table, selected, group, bool(mode))
    else:
        rows, removed = selected, 0 if selected == table else len(table)
    added = len(rows) - len(table) + removed
    if added or removed:
        versions[current + 1] = rows

    line = f"table load t --allow-empty {mode} --threads {rng.choice([1, 3])}"
    done = keyway(
        line + (f" --criteria g={group}" if group else ""),
        stdin=text(message),
        env={"KEYWAY_CHUNK": rng.choice([4096, 65536, 262144])},
    )
    assert (
        done.out == f"added {added}, removed {removed}, kept {len(rows) - added}, version {max(versions)}\n"
    )


def check(keyway, rng, versions):
    current, other = max(versions), rng.choice(list(versions))
    assert keyway("table export t").out == text(versions[current])
    assert keyway(f"table export t@{other}").out == text(versions[other])
    old, new = Counter(versions[other]), Counter(versions[current])
    differences = [("removed", *row) for row in (old - new).elements()]
    differences += [("added", *row) for row in (new - old).elements()]
    assert sorted(keyway(f"table diff t {other}").out.splitlines()[1:]) == sorted(map(",".join, differences))
    key = rng.choice(versions[current] or [("0",)])[0]
    found = keyway(f"get {key} --table store:t --on k --add k,g,v --multiple all", status=None).out
    assert (found or HEADER) == text(row for row in versions[current] if row[0] == key)


def test_random_histories(keyway):
    for number, rng in enumerate(seeds(4, "store")):
        keyway.env["KEYWAY_STORE"] = f"{number}.db"
        size = [8, 60, 3000, 30000][number % 4]
        versions = {}
        for _ in range(15):
            choice = rng.random() if versions else 1
            if choice < 0.12:
                wanted = rng.choice(list(versions))
                keyway(f"table rollback t {wanted}")
                versions[max(versions) + 1] = versions[wanted]
            elif choice < 0.22:
                keep = rng.randint(1, 4)
                keyway(f"table prune t --keep {keep}")
                versions = dict(sorted(versions.items())[-keep:])
            else:
                random_load(keyway, rng, versions, size)
            check(keyway, rng, versions)
