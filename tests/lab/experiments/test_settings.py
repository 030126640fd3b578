import pytest
from papermill.translators import PythonTranslator

from synsem import InputError
from synsem.lab.experiments.parameter_files import read_overrides
from synsem.lab.experiments.project import project_root
from synsem.lab.experiments.settings import Settings
from synsem.lab.studies.ta_vae.rows import THESIS_TA_VAE
from synsem.models.registry import MODELS
from synsem.models.ta_vae import TAVAEConfig

PROFILES = sorted((project_root() / "params").glob("*.yaml"))


def from_text(tmp_path, text, overrides=None, encoding="utf-8"):
    path = tmp_path / "mine.yaml"
    path.write_bytes(text.encode(encoding))
    return Settings.from_file(path, overrides)


def aliases(form):
    """Each key's value is made of the one before."""
    return "k0: &k0 {a: b}\n" + "".join(f"k{n + 1}: &k{n + 1} {form.format(f'*k{n}')}\n" for n in range(30))


def test_the_five_profiles_exist():
    assert {path.stem for path in PROFILES} == {"smoke", "quick", "cpu", "gpu", "paper"}


@pytest.mark.parametrize("path", PROFILES, ids=lambda path: path.stem)
def test_every_profile_gives_rival_models_one_budget(path):
    settings = Settings.from_file(path)
    assert settings.profile == path.stem
    configs = [settings.configs(name) for name, kind in MODELS.items() if kind.learns_from == "sentences"]
    assert len({(t.steps, t.batch_size, c.hidden_size, c.latent_size) for c, t in configs}) == 1
    (vgvae, vgvae_training), (decvae, decvae_training) = map(settings.configs, ("vgvae", "decvae"))
    assert vgvae_training == decvae_training == settings.configs("lone-encoder")[1]
    differing = {key for key, value in vgvae.model_dump().items() if getattr(decvae, key) != value}
    # The small profiles narrow DecVAE's BiLSTM. A study may differ only in the masks, which VGVAE lacks.
    assert differing <= {"mask_sees_word" if settings.full_study else "encoder_size"}


def test_the_paraphrases_section_reaches_its_own_models_alone():
    models = {"all": {"max_length": 7}, "paraphrases": {"max_length": 8, "seeds": [4, 5]}}
    settings = Settings.of(profile="smoke", models=models | {"decvae": {"max_length": 9}})
    assert [settings.configs(name)[0].max_length for name in ("vae", "vgvae", "decvae")] == [7, 8, 9]
    assert [settings.seeds_of(name) for name in ("vae", "vgvae")] == [(0,), (4, 5)]


@pytest.mark.parametrize(
    ("values", "message"),
    [
        ({"paraphrases": "paraphrase_mix"}, "did you mean 'paraphrase-mix'"),
        ({"models": {"paraphrases": {"hidden_size": 3}}}, "unknown parameter 'hidden_size'"),
        ({"models": {"decvae": {"components": 7}}}, "split evenly into 7 components"),
        ({"models": {"paraphrases": {"seeds": [1, 1]}}}, "a seed stands twice"),
    ],
)
def test_a_mistake_about_paraphrase_models_is_explained(values, message):
    with pytest.raises(InputError, match=message):
        Settings.of(**values)


def test_the_paper_profile_is_the_thesis():
    config, training = Settings.of(profile="paper").configs("ta-vae", **THESIS_TA_VAE.changes)
    ours = {"softmax": "exact", "min_count": 1, "leaves": "latent", "anneal_midpoint": 5000 / training.steps}
    assert config == TAVAEConfig(**ours)
    assert (training.batch_size, training.learning_rate, training.schedule) == (50, 1e-3, "constant")


def test_only_real_data_profiles_write_committed_files():
    for path in PROFILES:
        settings = Settings.from_file(path)
        assert settings.keep_records == (settings.corpus != "synthetic")


def test_a_file_is_laid_over_its_profile_key_by_key(tmp_path):
    settings = from_text(tmp_path, "profile: smoke\nmodels:\n  vae:\n    kl_syntax: 0.25\n")
    config, training = settings.configs("vae")
    smoke = Settings.of(profile="smoke")
    assert config == smoke.configs("vae")[0].replace(kl_syntax=0.25)
    assert training == smoke.configs("vae")[1]
    assert settings.configs("ta-vae") == smoke.configs("ta-vae")


def test_the_nearest_setting_wins():
    settings = Settings.of(steps=7, models={"all": {"steps": 8}, "vae": {"steps": 9}})
    assert [settings.configs(name)[1].steps for name in ("dae", "vae")] == [8, 9]
    assert settings.configs("vae", steps=10)[1].steps == 10


def test_repeats_follow_the_corpus():
    settings = Settings.of(repeats={"ptb": {"wsj": 2}})
    assert settings.configs("vae")[1].repeats == {}
    assert settings.replace(corpus="ptb").configs("vae")[1].repeats == {"wsj": 2}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_a_file_as_people_save_it(tmp_path, encoding, line_end):
    text = line_end.join(["# mine", "learning_rate: 1e-4", "", "seeds: 3", "models: {all: {clip: 5e-1}}"])
    settings = from_text(tmp_path, text, encoding=encoding)
    assert (settings.learning_rate, settings.seeds, settings.configs("dae")[1].clip) == (0.0001, (3,), 0.5)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("steps: 5\nlearning_rte: 0.1", r"mine.yaml, line 2: .*did you mean 'learning_rate'"),
        ("\n\nsteps: many", r"line 3: parameter 'steps' cannot be 'many'"),
        ("steps: yes", r"line 1: parameter 'steps' cannot be True"),
        ("steps: 0", r"line 1: .*greater than 0"),
        ("seeds: [1, 1]", r"line 1: .*twice"),
        ("corpus: snli_partial", r"line 1: .*did you mean 'snli-partial'"),
        ("profile: cpuu", r"line 1: .*did you mean 'cpu'"),
        ("device: abacus", r"line 1: parameter 'device'"),
        ("models:\n  ta_vae: {}", r"line 2: .*did you mean 'ta-vae'"),
        ("models:\n  vae:\n    kl_sintax: 1", r"line 3: .*did you mean 'kl_syntax'"),
        ("models:\n  dae:\n    leaves: latent", r"line 3: for dae: unknown parameter 'leaves'"),
        ("models:\n  all:\n    latent_size: 7", r"line 3: .*multiple of 2"),
        ("kl_syntax: 0.5", r"line 1: .*under models"),
        ("steps: 5\nsteps: 6", r"line 2: steps is already set on line 1"),
        ("steps: 5\nmodels: [", r"line 2: this is not YAML"),
        ("- steps", r"line 1: expected lines of the form"),
        ("steps: 2024-13-45", r"line 1: parameter 'steps' cannot be '2024-13-45'"),
        ("steps: !!int many", r"line 1: 'many' is not a valid int"),
        ("steps: 0x_", r"line 1: '0x_' is not a valid int"),
        ("seeds: &a [*a]", r"line 1: this alias holds itself"),
        pytest.param("seeds: " + "[" * 5000, r"line 1: .*limit of 20 levels", id="deep"),
        pytest.param(aliases("[{0}]"), r"line \d+: .*limit of 20 levels", id="deep aliases"),
        pytest.param(aliases("[{0}, {0}, {0}]"), r"line \d+: .*limit of 1,000,000", id="many aliases"),
        pytest.param(aliases("{{<<: [{0}, {0}, {0}, {0}, {0}]}}"), r"line \d+: .*limit of", id="many merges"),
        ("3: 4", r"line 1: '3' is not a parameter's name"),
    ],
)
def test_a_mistake_names_the_file_the_line_and_the_cause(tmp_path, text, message):
    with pytest.raises(InputError, match=message):
        from_text(tmp_path, text)


def test_overrides_reach_inside_and_are_not_blamed_on_the_file(tmp_path):
    overrides = read_overrides([("models.vae.kl_syntax", "1e-2"), ("seeds", "[1, 2]"), ("steps", "9")])
    settings = from_text(tmp_path, "steps: 5", overrides)
    assert (settings.configs("vae")[0].kl_syntax, settings.seeds, settings.steps) == (0.01, (1, 2), 9)
    with pytest.raises(InputError, match=r"^parameter 'steps' cannot be 'x'"):
        from_text(tmp_path, "steps: 5", {"steps": "x"})


def test_a_notebook_checks_what_papermill_injected_and_nothing_else():
    namespace = {"profile": "smoke", "steps": None, "sentences": ["mine"], "In": ["", "sentences = []"]}
    assert Settings.from_notebook(namespace) == Settings.of(profile="smoke")
    namespace |= {"stepz": 3, "In": ["# Parameters\nstepz = 3\n"]}
    with pytest.raises(InputError, match="did you mean 'steps'"):
        Settings.from_notebook(namespace)


def test_a_notebooks_own_variables_are_not_taken_for_parameters():
    namespace = {
        "profile": "smoke",
        "model": "vae",
        "split": "test",
        "In": ["profile = 'smoke'", "split = 'test'"],
    }
    assert Settings.from_notebook(namespace) == Settings.of(profile="smoke")
    namespace["In"][0] += "\nmodel = 'vae'"
    assert Settings.from_notebook(namespace).model == "vae"


@pytest.mark.parametrize("cell", ["profile='smoke'\nmodel='vae'", "profile: str = 'smoke'; model = 'vae'"])
def test_a_parameter_counts_however_its_cell_is_spaced(cell):
    namespace = {"profile": "smoke", "model": "vae", "In": ["a failed cell (", cell]}
    assert Settings.from_notebook(namespace).model == "vae"


@pytest.mark.parametrize("profile", ["smoke", "cpu"])
def test_a_notebook_gets_the_settings_of_its_job_and_resolves_only_what_is_edited(profile):
    settings = Settings.of(profile=profile).replace(models={})
    cell = PythonTranslator.codify(settings.for_notebook())
    exec(cell, namespace := {"In": [cell]})
    assert Settings.from_notebook(namespace) == settings
    namespace["models"] = {"vae": {"kl_syntax": 0.125}}
    laid_over = Settings.of(profile=profile, models=namespace["models"])
    assert Settings.from_notebook(namespace).models == laid_over.models
    namespace["models"] = {"vae": {"kl_sintax": 0.125}}
    with pytest.raises(InputError, match="did you mean 'kl_syntax'"):
        Settings.from_notebook(namespace)


def test_relative_folders_count_from_the_project(monkeypatch):
    root = project_root()
    monkeypatch.chdir(root / "notebooks")
    assert Settings.of().runs == root / "outputs" / "runs"


def test_the_study_has_the_last_word_on_the_keys_that_a_model_has():
    settings = Settings.of(study={"steps": 7, "seeds": [3, 4], "kl_syntax": 0.5})
    assert settings.study_of("vae") == ((3, 4), {"steps": 7, "kl_syntax": 0.5})
    assert settings.study_of("dae") == ((3, 4), {"steps": 7})
    assert settings.configs("vae")[1].steps != 7


@pytest.mark.parametrize(
    ("line", "message"),
    [("stepz: 3", "did you mean 'steps'"), ("steps: many", "cannot be 'many'"), ("seeds: [1, 1]", "twice")],
)
def test_a_mistake_in_the_study_names_its_line(tmp_path, line, message):
    (path := tmp_path / "mine.yaml").write_text(f"study:\n  hidden_size: 8\n  {line}\n")
    with pytest.raises(ValueError, match=f"line 3.*{message}"):
        Settings.from_file(path)
