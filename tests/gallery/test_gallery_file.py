"""What the file promises: to last, to be shared, to forget, and to keep its encoder."""

import os
import signal
import sqlite3
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from multiprocessing import get_context

import numpy as np
import pytest

from irisfuse import Gallery, Template, recipes
from irisfuse.exceptions import DuplicateError, EncoderMismatchError, FormatError, InputError, StorageError
from irisfuse.features import IrisCode
from irisfuse.gallery import _database, _duplicates
from irisfuse.segmentation import _segmenter

on_linux = pytest.mark.skipif(sys.platform != "linux", reason="needs fork, signals and file modes")


def execute(path, statement, *parameters):
    with closing(sqlite3.connect(path, isolation_level=None)) as connection:
        return connection.execute(statement, parameters).fetchall()


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def in_child(work):
    child = get_context("fork").Process(target=work)
    child.start()
    return child


@on_linux
def test_200_kills_lose_nothing_acknowledged_and_leave_nothing_partial(gallery, strangers, record_property):
    pool, random, acknowledged, interrupted = strangers(3), np.random.default_rng(0), set(), 0
    journal = gallery.path.with_name(f"{gallery.path.name}-journal")
    for trial in range(200):
        reader, writer = os.pipe()

        def enrol(trial=trial, writer=writer):
            for number in range(10**6):
                gallery.enroll(f"{trial}/{number}", pool, check_duplicates=False)
                os.write(writer, f"{trial}/{number}\n".encode())

        child = in_child(enrol)
        os.close(writer)
        with os.fdopen(reader) as lines:
            acknowledged.add(lines.readline().strip())
            time.sleep(random.uniform(0, 0.03))
            os.kill(child.pid, signal.SIGKILL)
            child.join()
            acknowledged.update(lines.read().split())
        if journal.exists():
            interrupted += 1
            assert journal.stat().st_mode & 0o777 == 0o600
        if trial % 10 == 0:
            assert acknowledged <= set(Gallery(gallery.path).identities)
    assert acknowledged <= set(gallery.identities)
    assert all(gallery.templates(identity) == pool for identity in gallery.identities)
    assert execute(gallery.path, "PRAGMA integrity_check") == [("ok",)]
    assert interrupted
    record_property("acknowledged, interrupted", (len(acknowledged), interrupted))


def test_a_full_disk_is_named_and_loses_nothing(gallery, templates, strangers, monkeypatch):
    gallery.enroll("ann", templates[0])
    before, [(pages,)] = contents(gallery.path.parent), execute(gallery.path, "PRAGMA page_count")
    with monkeypatch.context() as patch:
        patch.setattr(_database, "_FOR_WRITING", (*_database._FOR_WRITING, f"max_page_count = {pages + 5}"))
        with pytest.raises(StorageError, match="disk is full"):
            gallery.enroll("bob", strangers(20))
    assert contents(gallery.path.parent) == before
    assert gallery.enroll("bob", strangers(20))


@on_linux
def test_a_write_that_fails_halfway_loses_nothing(gallery, templates, strangers):
    gallery.enroll("ann", templates[0])

    def overflow():
        import resource

        resource.setrlimit(resource.RLIMIT_FSIZE, (gallery.path.stat().st_size + 10_000,) * 2)
        with pytest.raises(StorageError, match="disk"):
            gallery.enroll("bob", strangers(20), check_duplicates=False)

    child = in_child(overflow)
    child.join()
    assert child.exitcode == 0
    assert gallery.identities == [gallery.identify(templates[1]).identity] == ["ann"]


@on_linux
def test_threads_and_processes_share_a_gallery(tmp_path, templates, strangers):
    pool, path = strangers(40), tmp_path / "g"
    with Gallery(tmp_path / "compiles the kernels") as warm:
        warm.enroll("ann", templates[:2])

    def work(gallery, worker):
        with suppress(DuplicateError):
            gallery.enroll(f"claimant {worker}", templates[worker])
        for number in range(worker, 40, 4):
            gallery.enroll(str(number), pool[number])
            assert gallery.identify(pool[number]).identity == str(number)
            if number % 3:
                gallery.remove(str(number))
                assert not gallery.identify(pool[number])

    children = [in_child(lambda worker=worker: work(Gallery(path), worker)) for worker in (0, 1)]
    gallery = Gallery(path)
    with ThreadPoolExecutor(2) as threads:
        list(threads.map(work, [gallery] * 2, (2, 3)))
    for child in children:
        child.join()
        assert child.exitcode == 0
    assert [gallery.identify(probe).identity for probe in pool] == [
        None if n % 3 else str(n) for n in range(40)
    ]
    assert sum(identity.startswith("claimant") for identity in gallery.identities) == 1


SPAWNING = """
import multiprocessing, irisfuse
from irisfuse.matching import CosineMatcher
from sklearn.preprocessing import Normalizer

class Mine(Normalizer):
    pass

def search(gallery, probe):
    return [one.identify(probe).identity for one in (gallery, irisfuse.Gallery("g", trusted=[Mine]))]

if __name__ == "__main__":
    gallery = irisfuse.Gallery("g", model=irisfuse.make_pipeline(Mine(), CosineMatcher(0.1)))
    [template] = gallery.encoder.wrap([[1.0, 2.0]])
    gallery.enroll("ann", template)
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        assert pool.apply(search, (gallery, template)) == ["ann", "ann"]
"""


def test_a_spawned_process_takes_a_gallery_or_opens_it_with_the_scripts_own_stage(tmp_path):
    (tmp_path / "script.py").write_text(SPAWNING)
    subprocess.run([sys.executable, "script.py"], cwd=tmp_path, check=True)


def test_a_duplicate_that_arrives_during_the_check_is_caught(gallery, templates, monkeypatch):
    start = _duplicates.DuplicateCheck.start

    def overtaken(*arguments):
        start(*arguments)
        Gallery(gallery.path).enroll("ann", templates[0], check_duplicates=False)

    monkeypatch.setattr(_duplicates.DuplicateCheck, "start", overtaken)
    with pytest.raises(DuplicateError):
        gallery.enroll("eve", templates[1])


def test_a_slot_that_is_reused_during_a_search_names_no_one(gallery, templates, monkeypatch):
    gallery.enroll("ann", templates[0])
    stale = gallery._index.view()
    other = Gallery(gallery.path)
    other.remove("ann")
    other.enroll("bob", templates[5])
    monkeypatch.setattr(gallery._index, "view", lambda: stale)
    assert gallery.identify(templates[1]).identity is None


def test_a_held_file_gives_an_error_after_the_timeout(gallery, templates):
    impatient = Gallery(gallery.path, timeout=0.01)
    with closing(sqlite3.connect(gallery.path, isolation_level=None)) as other:
        other.execute("BEGIN IMMEDIATE")
        with pytest.raises(StorageError, match="timeout"):
            impatient.enroll("ann", templates[0])


def test_remove_leaves_no_piece_of_a_template_and_its_room_is_reused(gallery, strangers):
    pool = strangers(120)
    gallery.enroll_many(map(str, range(120)), pool)
    size = gallery.path.stat().st_size

    def pieces_left(template):
        stored, content = b"".join(contents(gallery.path.parent).values()), template.to_bytes()
        start = len(template.form.header) + 4
        return sum(content[at : at + 16] in stored for at in range(start, len(content) - 128, 256))

    removed = np.random.default_rng(0).permutation(120)[:100]
    assert pieces_left(pool[removed[0]]) > 12
    for number in removed:
        gallery.remove(str(number))
    assert not any(pieces_left(pool[number]) for number in removed)
    gallery.enroll_many(map(str, removed), strangers(100, 1))
    assert gallery.path.stat().st_size < size + 20_000


def test_a_fitted_models_enrolment_stays_out_of_the_file(tmp_path, eyes):
    model = recipes.default().fit(eyes.images[:2], ["ann", "ann"])
    Gallery(tmp_path / "g", model=model)
    assert model[-1].templates_.words[0, 9].tobytes() not in (tmp_path / "g").read_bytes()


@on_linux
def test_a_new_file_is_private_even_if_it_was_there_empty(tmp_path):
    (tmp_path / "empty").touch(0o666)
    for name in ("empty", "new ?#%20"):
        assert Gallery(tmp_path / name).path.stat().st_mode & 0o777 == 0o600
    assert sorted(contents(tmp_path)) == ["empty", "new ?#%20"]


def test_foreign_and_newer_files_are_refused_untouched(gallery, tmp_path):
    (tmp_path / "text").write_text("names\n" * 100)
    execute(gallery.path, "PRAGMA user_version = 2")
    with closing(sqlite3.connect(tmp_path / "other", isolation_level=None)) as other:
        other.execute("PRAGMA journal_mode = WAL")
        other.execute("CREATE TABLE entries (x)")
        before = contents(tmp_path)
        for name, message in [
            ("text", "not a gallery"),
            ("other", "not a gallery"),
            ("", "not a"),
            ("staff.db", "newer"),
        ]:
            with pytest.raises(FormatError, match=message):
                Gallery(tmp_path / name)
        assert contents(tmp_path) == before
    with pytest.raises(FormatError, match="newer"):
        gallery.remove("ann")


def test_damage_is_named_and_can_be_repaired(gallery, templates):
    gallery.enroll_many(["ann", "bob"], templates[0:10:5])
    execute(
        gallery.path, "UPDATE slots SET template = ? WHERE slot = 1", templates[5].to_bytes()[:-9] + bytes(9)
    )
    with pytest.raises(FormatError, match="Remove 'bob'"):
        Gallery(gallery.path).identify(templates[1])
    gallery.remove("bob")
    assert gallery.identify(templates[1]).identity == "ann"
    os.truncate(gallery.path, 50_000)
    with pytest.raises(FormatError, match="damaged"):
        Gallery(gallery.path)


@pytest.mark.parametrize("name", [b"person 016", b"person 01\xff"])
def test_a_damaged_identity_names_no_one_else(gallery, templates, name):
    gallery.enroll_many(["person 016", "person 017"], templates[0:10:5])
    gallery.path.write_bytes(gallery.path.read_bytes().replace(b"person 017", name))
    with pytest.raises(FormatError, match="damaged"):
        Gallery(gallery.path).identify(templates[6])


def test_a_damaged_threshold_is_not_used(tmp_path):
    path = Gallery(tmp_path / "g", threshold=0.3).path
    execute(path, "UPDATE settings SET value = 0.6 WHERE name = 'threshold'")
    with pytest.raises(InputError, match="damaged"):
        Gallery(path)


def test_the_encoder_outlives_the_librarys_defaults(gallery, eyes, tmp_path, monkeypatch):
    gallery.enroll("ann", eyes.images[0])
    expected = gallery.verify("ann", eyes.images[1])
    (tmp_path / "next.onnx").write_bytes(b"another network")
    monkeypatch.setattr(_segmenter, "SHIPPED_WEIGHTS", tmp_path / "next.onnx")
    monkeypatch.setattr(IrisCode.__init__, "__defaults__", ((8, 128), 2.0, 0.3))
    assert Gallery(gallery.path).verify("ann", eyes.images[1]) == expected
    with pytest.raises(EncoderMismatchError, match="Leave model= out"):
        Gallery(gallery.path, model=recipes.default())
    monkeypatch.setattr(IrisCode, "revision", IrisCode.revision + 1)
    with pytest.raises(FormatError, match="cannot reproduce"):
        Gallery(gallery.path)


def test_another_encoders_template_is_never_compared(gallery, templates, eyes):
    gallery.enroll("ann", templates[0])
    other = Template.of(eyes.images[1], recipes.default().set_params(rubbersheet__shape=(32, 256)))
    for attempt in (
        gallery.identify,
        lambda probe: gallery.verify("ann", probe),
        lambda probe: gallery.enroll("ann", probe),
    ):
        with pytest.raises(EncoderMismatchError):
            attempt(other)
