import time

from homewatt.analysis.readings.recent_cache import RecentCache


def test_the_least_lately_used_goes_when_either_bound_is_passed():
    for cache in (RecentCache(most_bytes=20), RecentCache(most_bytes=1000, most_entries=2)):
        cache.put("a", 1, 10)
        cache.put("b", 2, 10)
        cache.get("a")
        cache.put("c", 3, 10)
        assert [cache.get(key) for key in "abc"] == [1, None, 3]


def test_a_new_revision_takes_the_old_ones_place_and_room():
    cache = RecentCache(most_bytes=20)
    cache.put("other", 0, 10)
    cache.put("home", 1, 10, "first")
    cache.put("home", 2, 10, "second")
    assert cache.get("home", "first") is None
    assert (cache.get("home", "second"), cache.get("other")) == (2, 0)


def test_one_entry_beyond_the_bound_is_still_kept():
    cache = RecentCache(most_bytes=5)
    cache.put("large", 1, 10)
    assert cache.get("large") == 1


def test_only_what_has_gone_unused_is_released_and_its_room_is_free_again():
    cache = RecentCache(most_bytes=20)
    cache.put("used", 1, 10)
    cache.put("unused", 2, 10)
    since_s = time.monotonic()
    cache.get("used")
    assert cache.release(since_s)
    cache.put("new", 3, 10)
    assert [cache.get(key) for key in ("used", "unused", "new")] == [1, None, 3]
