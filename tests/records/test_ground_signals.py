import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.signal import lsim

from structsolve.mechanics.ground.generator import generate_motion, generate_pair
from structsolve.mechanics.ground.intensity import analyse_motion, integrate, intensity_measures
from structsolve.mechanics.ground.resample import ground_acceleration, resample
from structsolve.mechanics.ground.scaling import scale_shaking
from structsolve.mechanics.ground.spectrum import spectral_acceleration
from structsolve.mechanics.ground.traits import Population, measure_traits
from structsolve.model.errors import InputError
from structsolve.model.motion import Motion, Scaling, Shaking
from structsolve.model.units import GRAVITY

STEPS = st.sampled_from([0.00244, 0.0025, 0.005, 0.01, 0.013, 0.02])


def burst(frequency, time):
    return np.sin(2 * np.pi * frequency * time) * np.exp(-(((time - 5) / 1.2) ** 2))


@pytest.mark.parametrize("old", [0.005, 0.00244])
def test_a_coarser_step_keeps_slow_waves_and_drops_those_that_would_fold(old):
    time = np.arange(0, 10, old)
    # At 0.02 s, 47 Hz would come back as 3 Hz.
    coarse = resample(Motion("", burst(18, time) + burst(47, time), old), 0.02)
    np.testing.assert_allclose(coarse.acceleration, burst(18, coarse.time), atol=1e-3)


def test_a_finer_step_keeps_every_sample():
    motion = generate_motion(0)
    np.testing.assert_allclose(resample(motion, 0.0025).acceleration[::4], motion.acceleration, atol=1e-12)


@given(STEPS, STEPS, st.integers(2, 500))
def test_no_record_is_cut_short(old, new, npts):
    motion = Motion("", np.ones(npts), old)
    assert -1e-9 <= resample(motion, new).duration - motion.duration < new


def test_components_of_different_steps_share_one_clock():
    shaking = Shaking("", Motion("", [0, 2, 0], 0.02), Motion("", [1, 1], 0.01))
    assert ground_acceleration(shaking, 0.01).tolist() == [[0, 1], [1, 1], [2, 0], [1, 0], [0, 0]]


@pytest.mark.parametrize("damping", [0, 0.05, 0.3])
def test_a_step_overshoots_as_the_closed_form_says(damping):
    # The load falls away slowly, so that its release adds no second jolt.
    step = Motion("", np.r_[np.ones(1000), np.linspace(1, 0, 2101)], 0.01)
    overshoot = 1 + math.exp(-math.pi * damping / math.sqrt(1 - damping**2))
    assert spectral_acceleration(step, [0.07, 0.5, 3], damping) == pytest.approx(overshoot, rel=3e-3)


def test_the_peak_after_an_impulse_counts():
    impulse = Motion("", [0, 100, 0], 0.01)  # 1 m/s
    assert spectral_acceleration(impulse, 4.0, 0.0) == pytest.approx(2 * math.pi / 4, rel=1e-4)


@pytest.mark.parametrize("period", [0.03, 0.2, 2.0])
def test_spectrum_matches_an_independent_integrator(period):
    motion = generate_motion(3, dt=0.02, max_duration=8)
    time, omega = np.arange(0, 9, 0.0005), 2 * math.pi / period
    ground = np.interp(time, motion.time, motion.acceleration)
    _, response, _ = lsim(([omega**2], [1, 0.1 * omega, omega**2]), ground, time)
    assert spectral_acceleration(motion, period) == pytest.approx(np.abs(response).max(), rel=3e-3)


def test_measures_of_a_cosine_match_closed_forms():
    omega, time = 2 * math.pi / 0.5, np.arange(4001) * 0.005
    measures = intensity_measures(Motion("", 3 * np.cos(omega * time), 0.005))
    expected = {
        "pga": 3,
        "pgv": 3 / omega,
        "pgd": 6 / omega**2,
        "arias": math.pi / (2 * GRAVITY) * 4.5 * 20,
        "cav": 6 / math.pi * 20,
        "d5_75": 14,
        "d5_95": 18,
        "mean_period": 0.5,
    }
    assert {name: getattr(measures, name) for name in expected} == pytest.approx(expected, rel=2e-3)


def test_housner_intensity_of_an_impulse():
    damped = math.exp(-0.05 * math.acos(0.05) / math.sqrt(1 - 0.05**2))  # Sv over the velocity step
    impulse = Motion("", [0, 1000, 0], 0.001)
    assert intensity_measures(impulse).housner == pytest.approx(2.4 * damped, rel=1e-3)


def test_a_silent_record_has_zero_measures_and_cannot_be_scaled():
    silent = Motion("quiet", np.zeros(50), 0.01)
    assert not analyse_motion(silent).spectrum.acceleration.any()
    with pytest.raises(InputError, match="all zeros"):
        scale_shaking(Shaking("", silent), Scaling(pga=0.3))


@given(st.integers(0, 1000), st.floats(0.05, 2))
def test_a_pair_reaches_its_target_with_one_factor(index, target):
    pair = Shaking("a-xy", *generate_pair(5, index))
    by_pga, by_sa = scale_shaking(pair, Scaling(pga=target)), scale_shaking(pair, Scaling(sa=target), 0.8)
    assert max(by_pga.x.pga, by_pga.y.pga) == pytest.approx(target * GRAVITY)
    product = spectral_acceleration(by_sa.x, 0.8) * spectral_acceleration(by_sa.y, 0.8)
    assert math.sqrt(product) == pytest.approx(target * GRAVITY)
    np.testing.assert_allclose(by_sa.y.acceleration, pair.y.acceleration * by_sa.scale)
    assert by_pga.name == f"a-xy-pga{target:g}g"


@pytest.mark.parametrize(
    "wrong", [{"pga": 0.3, "sa": 1}, {"pga": -1}, {"pga": math.nan}, {"period": 1}, {"factor": 0}]
)
def test_impossible_scalings_are_refused(wrong):
    with pytest.raises(InputError):
        Scaling(**wrong)


@given(st.integers(0, 2**40), st.sampled_from([None, 8, 20]), st.booleans())
def test_generated_motions_repeat_and_end_at_rest(seed, longest, pulse):
    motion = generate_motion(seed, 1, max_duration=longest, pulse=pulse)
    velocity = integrate(motion.acceleration, motion.dt)
    displacement = integrate(velocity, motion.dt)
    assert motion.duration <= (longest or 100)
    assert abs(velocity[-1]) < 1e-6 * abs(velocity).max()
    assert abs(displacement[-1]) < 1e-6 * abs(displacement).max()
    again, other = (generate_motion(seed, index, max_duration=longest, pulse=pulse) for index in (1, 2))
    assert np.array_equal(again.acceleration, motion.acceleration)
    assert other.pga != motion.pga


@pytest.fixture(scope="module")
def sample():
    return [generate_motion(7, index) for index in range(250)]


def test_generated_motions_span_the_range_of_strong_earthquakes(sample):
    measures = [intensity_measures(motion) for motion in sample[:150]]
    short, usual, long = np.percentile([m.d5_95 for m in measures], [5, 50, 95])
    assert short < 5 and 8 < usual < 16 and long > 25
    stiff, soft = np.percentile([m.mean_period for m in measures], [5, 95])
    assert stiff < 0.35 and soft > 1
    assert np.mean([motion.channel == "pulse" for motion in sample]) == pytest.approx(0.2, abs=0.08)


def test_long_periods_last_longer(sample):
    assert np.median([measure_traits(motion).stretch for motion in sample[:60]]) > 1.03


def test_a_pulse_concentrates_the_velocity():
    def concentration(pulse):
        velocities = (integrate(generate_motion(2, i, pulse=pulse).acceleration, 0.01) for i in range(40))
        return np.median([(v**2).max() / (v**2).mean() for v in velocities])

    assert concentration(pulse=True) > 1.2 * concentration(pulse=False)


def test_a_fitted_population_draws_what_it_was_fitted_on(sample):
    population = Population.from_json(Population.fit(sample[:100]).to_json())
    rng = np.random.default_rng(0)
    drawn = np.median([population.draw(rng, 1).duration for _ in range(400)])
    assert drawn == pytest.approx(np.median([measure_traits(m).duration for m in sample[:100]]), rel=0.1)
