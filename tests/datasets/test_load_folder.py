import numpy as np
import pytest
from PIL import Image

from irisfuse.datasets import Dataset, find_images, load_folder
from irisfuse.exceptions import InputError, InputTypeError, MissingFileError

JUNK = ["Thumbs.db", ".DS_Store", "readme.txt", "README", "001/._01_L.bmp", "__MACOSX/001/01_L.bmp"]
LAYOUTS = {
    "iitd": {"001/01_L.bmp": "001L", "001/02_R.bmp": "001R", "001/10_L.BMP": "001L", "002/01_L.bmp": "002L"},
    "casia": {"000/L/S5000L00.jpg": "000L", "000/R/S5000R00.jpg": "000R", "001/L/S5001L00.jpg": "001L"},
    "casia-v1": {"001/1/001_1_1.bmp": "001", "001/2/001_2_1.bmp": "001", "002/1/002_1_1.bmp": "002"},
    "mmu1": {"2/left/al1.bmp": "2L", "2/right/ar1.bmp": "2R", "10/left/bl1.bmp": "10L"},
    "mmu2": {"010101.bmp": "01L", "010205.bmp": "01R", "1000205.bmp": "100R"},
    "MMU2": {"1/010101.bmp": "01L", "1/010205.bmp": "01R", "100/1000205.bmp": "100R"},
    "ubiris": {"part1/C1_S1_I1.tiff": "C1", "part1/C2_S1_I1.tiff": "C2", "part2/C1_S2_I1.tiff": "C1"},
    "folders": {"007/a.png": "007", "007/b.png": "007", "Zoë Ли/a.png": "Zoë Ли"},
}


def create(folder, names):
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).touch()
    return folder


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("wrapper", ["", "set/set v1.0"])
@pytest.mark.parametrize("layout", LAYOUTS)
def test_native_layouts_among_junk(tmp_path, layout, wrapper):
    expected = LAYOUTS[layout]
    folder = create(tmp_path / wrapper, [*expected, *JUNK, "Normalized_Images/001_1.bmp"])
    for data in (load_folder(tmp_path), load_folder(tmp_path, layout)):
        assert data.images == [folder / name for name in expected]
        assert data.identities.tolist() == list(expected.values())


def test_persons_and_sessions(tmp_path):
    data = load_folder(create(tmp_path, ["C1_S1_I1.tiff", "C2_S2_I1.tiff", "C3_S1_I1.tiff"]))
    assert (data.persons.tolist(), data.sessions.tolist()) == (["1", "1", "2"], ["1", "2", "1"])


@pytest.mark.parametrize(
    ("names", "cause"),
    [
        (["a.png", "b.png"], "lie in one folder"),
        (["001_L.bmp", "001_R.bmp", "002_L.bmp"], "all would have one person"),
        (["left/ann.png", "left/bob.png", "right/ann.png"], "all would have one person"),
        (["session1/001_L.bmp", "session2/002_L.bmp"], "does not look like an identity"),
        (["ann/1.png", "ann/1_mask.png", "bob/1.png"], "1_mask.png seems to be a mask"),
        (
            ["test/ann/0.png", *(f"train/{who}/{n}.png" for who in ("ann", "bob") for n in "12")],
            "one identity",
        ),
        (["train/a.png", "test/b.png"], "does not look like an identity"),
        (["ann/mon/1.png", "bob/mon/1.png"], "do not form one set"),
        (["ann/010102.png", "bob/010102.png"], "'mmu2' and 'folders' both fit"),
        (["ann/left_1.png", "ann/right_1.png", "bob/left_1.png"], "left and right"),
        (["images/S1001L01.jpg", "truth/S1001L01.png"], "the same name"),
        (["a/001/L/S1001L01.jpg", "b/001/L/S2001L01.jpg"], "do not form one set"),
    ],
)
def test_an_ambiguous_folder_says_what_was_found_and_what_to_do(tmp_path, names, cause):
    with pytest.raises(InputError, match=f"{min(names)}.*{cause}.*Set the layout"):
        load_folder(create(tmp_path, names))


def test_a_named_layout_settles_it(tmp_path):
    create(tmp_path, ["ann/mon/left_1.png", "ann/tue/right_1.png"])
    assert load_folder(tmp_path, "sessions").sessions.tolist() == ["mon", "tue"]
    assert load_folder(tmp_path, r"(?P<person>\w+)/\w+/(?P<eye>\w+)_").identities.tolist() == ["annL", "annR"]
    for layout, cause in [
        ("iitd", "only 0"),
        ("itd", "unknown"),
        ("(", "not a valid"),
        ("(?P<person>9)", "none"),
    ]:
        with pytest.raises(InputError, match=cause):
            load_folder(tmp_path, layout)


def test_a_stray_image_is_left_out_aloud(tmp_path):
    with pytest.warns(UserWarning, match="logo.png"):
        assert len(load_folder(create(tmp_path, [*LAYOUTS["iitd"], "logo.png"]))) == 4


def test_no_images(tmp_path):
    with pytest.raises(MissingFileError, match="nowhere"):
        load_folder(tmp_path / "nowhere")
    with pytest.raises(InputError, match=r"only eyes\.zip"):
        load_folder(create(tmp_path, ["eyes.zip"]))


def test_finds_images_with_no_extension_and_survives_a_loop(tmp_path):
    Image.new("L", (4, 4)).save(tmp_path / "eye", "PNG")
    (tmp_path / "loop").symlink_to(tmp_path)
    assert find_images(tmp_path) == [tmp_path / "eye"]


@pytest.mark.parametrize(
    "text",
    [
        "path,identity\nx/a.png,007\nx/é.png,NA\n",
        "path,identity\nx/a.png,\uff10\uff10\uff17\nx/é.png,NA\xa0\n",
        "\ufeffEyes, March;;\r\n;;\r\n File Name ;LABEL;\r\nx\\a.png; 007;\r\n;;\r\nx\\é.png;NA;\r\n\r\n",
        'sep=\t\nno\tidentity\tpath\tsession\n1\t"007"\tx/a.png\n2\tNA\tx/é.png',
    ],
)
def test_tables_as_spreadsheets_save_them(tmp_path, text):
    folder = create(tmp_path / "unzipped", ["x/a.png", "x/é.png"])
    create(tmp_path, ["readme.txt", "Thumbs.db"])
    (folder / "Labels.csv").write_bytes(text.encode())
    for data in (load_folder(tmp_path), load_folder(folder / "Labels.csv")):
        assert data.images == [folder / "x/a.png", folder / "x/é.png"]
        assert data.identities.tolist() == ["007", "NA"]


def test_a_table_of_persons_eyes_and_masks(tmp_path):
    table = create(tmp_path, ["a.png", "b.png"]) / "eyes.csv"
    table.write_text("path,subject,eye,mask\na.png,7,Left,m.png\nb.png,7,r,\n", "utf-16")
    with pytest.raises(InputError, match="encoding"):
        load_folder(table)
    data = load_folder(table, encoding="utf-16")
    assert (data.identities.tolist(), data.persons.tolist()) == (["7L", "7R"], ["7", "7"])
    assert data[::-1].masks == [None, tmp_path / "m.png"]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("a.png,1\n", "no header"),
        ("path,identity\n", "lists no image"),
        ("path,identity\n\na.png,\n", "Line 3 .* no identity"),
        ("path,identity\na.png,Lee, Ann\n", "Line 2 .* more cells"),
        ("path,identity\na.png,1\na.png,2\n", "Lines 2 and 3"),
        ("path,identity\na.png,1L\nb.png,1l\n", "letter case"),
        ('path,identity\na.png,"1\nb.png,2\n', "ends on line 3 .* quote missing"),
        ("path,label,eye\na.png,7,L\nb.png,7,right\n", "Lines 2 and 3 .* two eyes"),
        ("path,identity\nc.png,1\n", "Line 2 .*c.png, which does not exist"),
    ],
)
def test_a_bad_table_names_the_cause(tmp_path, text, cause):
    (create(tmp_path, ["a.png", "b.png"]) / "labels.csv").write_text(text)
    with pytest.raises((InputError, MissingFileError), match=cause):
        load_folder(tmp_path)


def test_missing_files_are_kept_on_request_unless_all_are(tmp_path):
    table = create(tmp_path, ["a.png"]) / "labels.csv"
    table.write_text("path,identity\na.png,1\nb.png,2\n")
    assert load_folder(table, keep_missing=True).identities.tolist() == ["1", "2"]
    with pytest.raises(InputError, match="layout is for a folder"):
        load_folder(table, "iitd")
    (tmp_path / "a.png").unlink()
    with pytest.raises(MissingFileError, match="2 of 2"):
        load_folder(table, keep_missing=True)


def test_a_subset_keeps_every_column_in_step(eyes):
    subset = eyes[eyes.identities == 2][[4, 0]]
    assert subset.samples == [eyes.samples[14], eyes.samples[10]]
    assert subset.images[0] is eyes.images[14]
    assert repr(subset).startswith("SyntheticEyes(images=2, identities=1,")
    with pytest.raises(InputTypeError, match="one image"):
        eyes[0]
    with pytest.raises(InputError, match="2 images, but the persons"):
        Dataset(["a", "b"], [1, 2], [1])


@pytest.mark.parametrize(
    "name", ["iitd", "casia-interval", "casia-lamp", "mmu1", "ubiris-v2", "orl", "fvc2002"]
)
def test_real_folders_agree_with_their_tables(real_data, name):
    folder, table = load_folder(real_data / name), load_folder(real_data / f"{name}.csv")
    rows = {image: row for row, image in enumerate(folder.images)}
    folder = folder[[rows[image] for image in table.images]]
    merged = 10 if name == "iitd" else 0  # Five people were enrolled twice.
    for ours, theirs in ((folder.identities, table.identities), (folder.persons, table.persons)):
        assert len(set(zip(ours, theirs, strict=True))) == len(np.unique(ours))
        assert len(np.unique(ours)) <= len(np.unique(theirs)) + merged
