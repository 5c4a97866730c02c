"""The order in which classic Spark meets the keys of a Python dict. It decides the columns of agg({...})."""

from collections import defaultdict
from collections.abc import Iterable

_WORD = 0xFFFFFFFF
_LARGEST_ORDERED_MAP = 4


def map_order(keys: Iterable[str]) -> list[str]:
    """The dict becomes a Java HashMap of 16 buckets and then a Scala Map, which keeps that order while it is small."""
    hashes = {key: _java_hash(key) for key in keys}
    if len(hashes) <= _LARGEST_ORDERED_MAP:
        return sorted(hashes, key=lambda key: (hashes[key] ^ hashes[key] >> 16) % 16)
    return _trie_order({key: _scala_mix(code) for key, code in hashes.items()})


def _java_hash(text: str) -> int:
    code = 0
    for unit in memoryview(text.encode("utf-16-le")).cast("H"):
        code = (code * 31 + unit) & _WORD
    return code


def _scala_mix(code: int) -> int:
    code = (code + ~(code << 9)) & _WORD
    code ^= code >> 14
    code = (code + (code << 4)) & _WORD
    return code ^ code >> 10


def _trie_order(hashes: dict[str, int]) -> list[str]:
    """Each level takes five bits, and lists the keys that are alone in their slot before those that share one."""
    if len(set(hashes.values())) == 1:
        return list(hashes)
    slots: dict[int, dict[str, int]] = defaultdict(dict)
    for key, code in hashes.items():
        slots[code % 32][key] = code // 32
    ordered = sorted(slots, key=lambda slot: (len(slots[slot]) > 1, slot))
    return [key for slot in ordered for key in _trie_order(slots[slot])]
