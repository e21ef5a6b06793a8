"""Every language that a provider lists can be asked for, under the codes that users write."""

import json
from importlib import resources

import pytest
import requests

from mtgraph.config.sections.datasets import Reading
from mtgraph.config.settings.dataset import Settings
from mtgraph.corpus import opus_catalogue
from mtgraph.corpus.importers import flores, ntrex, opus, pontoon
from mtgraph.corpus.importers.base import Request
from mtgraph.corpus.importers.listed_languages import code_for
from mtgraph.errors import DataError
from mtgraph.events import EventReader, Events
from mtgraph.text import languages
from support.packing import tarred, zipped
from support.server import serving

FLORES = """
    ace_Arab ace_Latn acm_Arab acq_Arab aeb_Arab afr_Latn ajp_Arab aka_Latn amh_Ethi apc_Arab
    arb_Arab arb_Latn ars_Arab ary_Arab arz_Arab asm_Beng ast_Latn awa_Deva ayr_Latn azb_Arab
    azj_Latn bak_Cyrl bam_Latn ban_Latn bel_Cyrl bem_Latn ben_Beng bho_Deva bjn_Arab bjn_Latn
    bod_Tibt bos_Latn bug_Latn bul_Cyrl cat_Latn ceb_Latn ces_Latn cjk_Latn ckb_Arab crh_Latn
    cym_Latn dan_Latn deu_Latn dik_Latn dyu_Latn dzo_Tibt ell_Grek eng_Latn epo_Latn est_Latn
    eus_Latn ewe_Latn fao_Latn fij_Latn fin_Latn fon_Latn fra_Latn fur_Latn fuv_Latn gla_Latn
    gle_Latn glg_Latn grn_Latn guj_Gujr hat_Latn hau_Latn heb_Hebr hin_Deva hne_Deva hrv_Latn
    hun_Latn hye_Armn ibo_Latn ilo_Latn ind_Latn isl_Latn ita_Latn jav_Latn jpn_Jpan kab_Latn
    kac_Latn kam_Latn kan_Knda kas_Arab kas_Deva kat_Geor knc_Arab knc_Latn kaz_Cyrl kbp_Latn
    kea_Latn khm_Khmr kik_Latn kin_Latn kir_Cyrl kmb_Latn kmr_Latn kon_Latn kor_Hang lao_Laoo
    lij_Latn lim_Latn lin_Latn lit_Latn lmo_Latn ltg_Latn ltz_Latn lua_Latn lug_Latn luo_Latn
    lus_Latn lvs_Latn mag_Deva mai_Deva mal_Mlym mar_Deva min_Arab min_Latn mkd_Cyrl plt_Latn
    mlt_Latn mni_Beng khk_Cyrl mos_Latn mri_Latn mya_Mymr nld_Latn nno_Latn nob_Latn npi_Deva
    nso_Latn nus_Latn nya_Latn oci_Latn gaz_Latn ory_Orya pag_Latn pan_Guru pap_Latn pes_Arab
    pol_Latn por_Latn prs_Arab pbt_Arab quy_Latn ron_Latn run_Latn rus_Cyrl sag_Latn san_Deva
    sat_Beng scn_Latn shn_Mymr sin_Sinh slk_Latn slv_Latn smo_Latn sna_Latn snd_Arab som_Latn
    sot_Latn spa_Latn als_Latn srd_Latn srp_Cyrl ssw_Latn sun_Latn swe_Latn swh_Latn szl_Latn
    tam_Taml tat_Cyrl tel_Telu tgk_Cyrl tgl_Latn tha_Thai tir_Ethi taq_Latn taq_Tfng tpi_Latn
    tsn_Latn tso_Latn tuk_Latn tum_Latn tur_Latn twi_Latn tzm_Tfng uig_Arab ukr_Cyrl umb_Latn
    urd_Arab uzn_Latn vec_Latn vie_Latn war_Latn wol_Latn xho_Latn ydd_Hebr yor_Latn yue_Hant
    zho_Hans zho_Hant zsm_Latn zul_Latn
"""
# Pontoon's locales that are more than a language's own code.
PONTOON = """
    bn-BD bn-IN en-GB en-ZA es-AR es-CL es-ES es-MX fy-NL ga-IE gu-IN hi-IN hy-AM nb-NO ne-NP nn-NO
    pa-IN pt-BR pt-PT sv-SE ta-LK tl zh-CN zh-TW
"""


@pytest.fixture
def mirror(monkeypatch):
    with serving({}) as server:
        monkeypatch.setenv("MTGRAPH_MIRROR", server.url)
        yield server


@pytest.fixture
def read(tmp_path):
    """Reads English and another language with an importer."""

    def read(importer, language, address=None):
        trg = languages.canonical(language)
        settings = Settings("en", trg, address, {}, [], None, Reading(*[None] * 4), None)
        (scratch := tmp_path / str(len(list(tmp_path.iterdir())))).mkdir()
        events = Events(tmp_path / "events")
        return list(importer.read(Request(settings, {}, None, scratch, scratch, events)))

    return read


def test_each_language_of_flores_resolves_to_itself():
    codes = FLORES.split()
    assert len(codes) == 204
    assert [code_for(languages.canonical(code), codes, "FLORES") for code in codes] == codes


def test_flores_is_found_by_short_codes_or_names_the_choices(mirror, read):
    files = {f"flores200_dataset/dev/{code}.dev": f"{code}\n" for code in FLORES.split()}
    mirror.files["/dl.fbaipublicfiles.com/nllb/flores200_dataset.tar.gz"] = tarred(files)
    wanted = {"ko": "kor_Hang", "ff": "fuv_Latn", "qu": "quy_Latn", "no": "nob_Latn"}
    wanted |= {"hr": "hrv_Latn", "bs": "bos_Latn", "acm": "acm_Arab", "zh-TW": "zho_Hant"}
    assert {short: read(flores, short, "dev")[0][1] for short in wanted} == wanted
    for language, message in [
        ("tmh", "but it has taq_Latn, taq_Tfng; name the one"),
        ("sr-Latn", "but it has srp_Cyrl; name the one"),
        ("quz", "FLORES-200 has no quz$"),  # Cusco's Quechua is not Ayacucho's
    ]:
        with pytest.raises(DataError, match=message):
            read(flores, language, "dev")


def test_tags_that_serve_equally_well_are_all_named():
    with pytest.raises(DataError, match="in X, all of es-AR, es-CL and es-MX could be es; name"):
        code_for("es", ["en", "es-AR", "es-CL", "es-MX"], "X")


def test_each_language_of_ntrex_resolves_to_its_file():
    codes = ntrex._REFERENCES.split()
    assert len(codes) == 127  # and the English source
    wanted = {code: code for code in codes}
    wanted |= {"ko": "kor", "ff": "fuc", "hr": "hrv", "bs": "bos", "no": "nob", "ku": "kmr"}
    wanted |= {"az": "aze-Latn", "ckb": "ckb-Arab", "sn": "sna-Latn", "tg": "tgk-Cyrl"}
    wanted |= {"sr": "srp-Cyrl", "zh": "zho-CN", "zh-Hant": "zho-TW", "pt-PT": "por", "tl": "fil"}
    assert {tag: ntrex.url_of(languages.canonical(tag)).split(".")[-2] for tag in wanted} == wanted
    with pytest.raises(DataError, match=r"gsw-BE\.txt.*gsw-ZH\.txt"):
        ntrex.url_of("gsw")
    with pytest.raises(DataError, match=r"NTREX has no qu$"):
        ntrex.url_of("qu")


def test_each_language_in_the_index_of_opus_is_looked_for_under_its_code():
    pytest.importorskip("mtdata")
    index = (resources.files("mtdata") / "resource/opus_index.tsv").read_text()
    codes = {code for line in index.splitlines() for code in line.split()[2:4]}
    assert len(codes) > 500
    # Wikipedia's names. As tags they would mean whole families of languages.
    meanings = {"bat_smg": "sgs", "roa_rup": "rup", "map_bms": None, "tlh": None}
    for code in codes:
        if language := meanings.get(code, languages.canonical(code)):
            assert ("tlh", code) in opus.archives_for("C/v1", "tlh", language).values()


@pytest.mark.parametrize(
    ("language", "pair", "is_mixed"),
    [
        ("no", "en-nb", False),
        ("nb", "en-no", False),
        ("no", "en-no_nb", False),
        ("ff", "en-ful", False),
        ("qu", "en-que", False),
        ("ee", "en-ee", False),  # NLLB has it in this order
        ("bs", "bs_Latn-en", False),
        ("hr", "en-hbs", True),
        ("bs", "en-sh", True),
    ],
)
def test_opus_is_read_under_its_own_codes(mirror, read, tmp_path, language, pair, is_mixed):
    [code] = set(pair.split("-")) - {"en"}
    archive = zipped({f"C.{pair}.en": "ours\n", f"C.{pair}.{code}": "theirs\n"})
    mirror.files[f"/object.pouta.csc.fi/OPUS-C/v1/moses/{pair}.txt.zip"] = archive
    assert read(opus, language, "C/v1") == [("ours", "theirs")]
    said = [event.get("message", "") for event in EventReader(tmp_path / "events").read_new()]
    assert any("Serbo-Croatian" in message for message in said) == is_mixed


def test_discovery_finds_norwegian_under_both_its_codes(mirror):
    query = "/opus.nlpl.eu/opusapi/?source=en&target={}&preprocessing=moses&version=latest"
    mirror.files["/opus.nlpl.eu/opusapi/"] = b'{"corpora": []}'
    for code, corpus in (("no", "Books"), ("nb", "KDE4")):
        reply = {"corpora": [{"corpus": corpus, "version": "v1"}]}
        mirror.files[query.format(code)] = json.dumps(reply).encode()
    found = opus_catalogue.discover("en", "no")
    assert [corpus.name for corpus in found] == ["opus_Books/v1", "opus_KDE4/v1"]


def test_each_locale_of_pontoon_is_found_and_is_given_time_to_answer(mirror, read, monkeypatch):
    for locale in PONTOON.split():
        mirror.files[f"/pontoon.mozilla.org/translation-memory/{locale}.all-projects.tmx"] = (
            '<tmx><body><tu><tuv xml:lang="en-US"><seg>Yes</seg></tuv>'
            f'<tuv xml:lang="{locale}"><seg>{locale}</seg></tuv></tu></body></tmx>'
        ).encode()
    patience, get = set(), requests.get

    def spy(*arguments, timeout, **options):
        patience.add(timeout[1])
        return get(*arguments, timeout=timeout, **options)

    monkeypatch.setattr(requests, "get", spy)
    wanted = {locale: locale for locale in PONTOON.split()}
    wanted |= {"no": "nb-NO", "nb": "nb-NO", "nn": "nn-NO", "sv": "sv-SE", "npi": "ne-NP"}
    assert {tag: read(pontoon, tag)[0][1] for tag in wanted} == wanted
    assert patience == {240}
