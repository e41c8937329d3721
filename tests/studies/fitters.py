"""The classic sampler as a study's fitter."""

import dmc_widgets as dmc


def classic(*, migration_left_on):
    def fitter(model, data, prior, seed):
        sampler = dmc.ClassicSampler(model, data, prior, seed)
        sampler.step(500)
        sampler.migration = migration_left_on
        sampler.step(500)
        steps = sampler.step(700)
        return dmc.Fit(model, data, sampler.prior, steps.values.swapaxes(0, 1), steps.log_likelihood.T)

    return fitter
