from tests.games.warcluster.commanders import sightings

HIDDEN = (-1, False)


async def spy_on_bob(galaxy, spies, spy="ann"):
    """The spies land in a second, on a planet that gains a ship every 30."""
    players = await galaxy.enter_all(spy, "bob", f"{spy}_x")
    galaxy.place("A", spy, spies)
    galaxy.place("T", "bob", 100, (100, 0), size=9)
    galaxy.place("C", f"{spy}_x", 150, (150, 0))
    await players[0].launch("A", "T", kind="Spy")
    return players


async def test_each_spy_buys_one_report(galaxy):
    ann, bob, other = await spy_on_bob(galaxy, 2)
    await other.view()
    await galaxy.server.advance(1)
    assert sightings(ann.heard(), "T") == [(100, True)]
    await galaxy.server.advance(29.5)
    assert (await ann.count("T"), await other.count("T")) == (100, -1)
    await ann.view(0, 0)
    await galaxy.server.advance(0.5)
    assert sightings(ann.heard(), "T") == [(101, True)]
    await galaxy.server.advance(29.999)
    assert sightings(ann.heard(), "T") == []
    await galaxy.server.advance(0.001)
    assert sightings(ann.heard(), "T") == [HIDDEN]
    assert sightings(other.heard(), "T") == bob.heard() == []
    assert galaxy.holding("T") == ("bob", 102)
    assert not (galaxy.world.watches or galaxy.world.reports)


async def test_spies_die_if_the_owner_changed_during_their_flight(galaxy):
    ann, _, other = await spy_on_bob(galaxy, 5)
    await other.launch("C", "T")
    await galaxy.server.advance(100)
    assert sightings(ann.heard(), "T") == [HIDDEN]


async def test_a_report_outlasts_a_capture_but_the_watch_does_not_and_undoes_nothing(galaxy):
    ann, _, other = await spy_on_bob(galaxy, 5)
    await galaxy.server.advance(10)
    await ann.view()
    await other.launch("C", "T")
    await galaxy.server.advance(1)
    assert sightings(ann.heard(), "T") == [(100, True)]
    await galaxy.server.advance(60)
    assert sightings(ann.heard(), "T") == [HIDDEN]
    assert galaxy.holding("T") == ("ann_x", 52)


async def test_spies_reinforce_a_planet_of_their_own(galaxy):
    ann = await galaxy.enter("ann")
    galaxy.place("A", "ann", 7)
    galaxy.place("T", "ann", 3, (100, 0))
    await ann.launch("A", "T", kind="Spy")
    await galaxy.server.advance(1)
    assert sightings(ann.heard(), "T") == [(10, False)]


async def test_watches_overlap_and_the_last_report_lapses_last(galaxy):
    ann, *_ = await spy_on_bob(galaxy, 1)
    galaxy.place("LATE", "ann", 1, (1100, 0))
    galaxy.place("TWIN", "ann", 1, (200, 0))
    galaxy.place("N", at=(300, 0))
    await ann.launch("LATE", "T", kind="Spy")
    await ann.launch("TWIN", "N", kind="Spy")
    await galaxy.server.advance(39)
    heard = ann.heard()
    assert sightings(heard, "T") == [(100, True), (100, True)]
    assert sightings(heard, "N") == [(10, True), HIDDEN]
    await galaxy.server.advance(1)
    assert sightings(ann.heard(), "T") == [HIDDEN]


async def test_a_restart_refills_no_spies(galaxy):
    await spy_on_bob(galaxy, 2)
    await galaxy.server.advance(20)
    await galaxy.server.restart(down=20)
    ann = await galaxy.enter("ann")
    assert await ann.count("T") == 101
    await galaxy.server.advance(21)
    assert sightings(ann.heard(), "T") == [HIDDEN]
