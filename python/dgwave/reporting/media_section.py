"""The fits of media's losses, beside their targets."""

import h5py

from .page import Page, label, new_figure

MOST_MEDIA = 12


def add_media(page: Page, results: h5py.File) -> None:
    fits = sorted(results.get("media", {}).items(), key=lambda item: int(item[0]))
    if fits:
        page.heading("Losses")
    for _, fit in fits[:MOST_MEDIA]:
        names = [name for name in fit if name != "frequency"]
        figure = new_figure(2.3)
        for axes, name in zip(figure.subplots(1, len(names), squeeze=False)[0], names, strict=True):
            target, found = fit[name][:]
            axes.plot(fit["frequency"][:], target, color="C1", linewidth=3, alpha=0.6, label="target")
            axes.plot(fit["frequency"][:], found, color="C0", label="fit")
            axes.set(xscale="log", xlabel="frequency (Hz)", title=label(name, fit[name].attrs["units"].strip("1")))
            axes.grid(alpha=0.25)
        axes.legend(fontsize=8)
        page.figure(figure, f"{fit.attrs['key']}: what the case asks for, and the {fit.attrs['poles']} poles that ran.")
