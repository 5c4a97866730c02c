"""Orders that come from hashes in Spark's JVM: the columns of agg({...}), and where repartition() starts to deal."""

import struct
from collections import defaultdict
from collections.abc import Iterable

_WORD = 0xFFFFFFFF
_LONG = 0xFFFFFFFFFFFFFFFF
_MURMUR_ARRAY_SEED = 0x3C074A61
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


def first_random_int(seed: int, bound: int) -> int:
    """The first number below `bound` from Spark's xorshift generator, whose seed is hashed twice."""
    low = _murmur(seed, _MURMUR_ARRAY_SEED)
    state = _murmur(seed, low) << 32 | low
    state ^= state << 21 & _LONG
    state ^= state >> 35
    bits = (state ^ state << 4) & _WORD >> 1
    return bits * bound >> 31 if bound.bit_count() == 1 else bits % bound


def _murmur(number: int, code: int) -> int:
    """MurmurHash3 of a big-endian long."""
    for word in struct.unpack("<2I", number.to_bytes(8, "big")):
        code ^= _rotate(word * 0xCC9E2D51 & _WORD, 15) * 0x1B873593 & _WORD
        code = _rotate(code, 13) * 5 + 0xE6546B64 & _WORD
    code ^= 8
    code = (code ^ code >> 16) * 0x85EBCA6B & _WORD
    code = (code ^ code >> 13) * 0xC2B2AE35 & _WORD
    return code ^ code >> 16


def _rotate(word: int, bits: int) -> int:
    return (word << bits | word >> 32 - bits) & _WORD
