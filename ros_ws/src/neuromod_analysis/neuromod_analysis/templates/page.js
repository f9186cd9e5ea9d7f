"use strict";

for (const button of document.querySelectorAll("button.save")) {
  button.addEventListener("click", () => {
    const svg = button.closest("figure").querySelector("svg").cloneNode(true);
    for (const mark of svg.querySelectorAll("[data-frames]")) mark.removeAttribute("data-frames");
    const file = new Blob([new XMLSerializer().serializeToString(svg)], { type: "image/svg+xml" });
    const link = document.createElement("a");
    link.href = URL.createObjectURL(file);
    link.download = `${button.dataset.name}.svg`;
    link.click();
  });
}

// An attribute's values are joined by ";", and an empty one repeats the one before.
function tracksOf(replay) {
  return [...replay.querySelectorAll("[data-frames]")].flatMap((mark) =>
    Object.entries(JSON.parse(mark.dataset.frames)).map(([attribute, joined]) => {
      let last;
      return { mark, attribute, values: joined.split(";").map((value) => (last = value || last)) };
    }),
  );
}

for (const replay of document.querySelectorAll(".replay")) {
  const [slider, play, clock] = ["input", ".play", "output"].map((s) => replay.querySelector(s));
  const tracks = tracksOf(replay);
  let timer = null;

  const show = () => {
    const frame = slider.valueAsNumber;
    for (const { mark, attribute, values } of tracks) {
      mark.setAttribute(attribute, values[Math.min(frame, values.length - 1)]);
    }
    const step = frame * replay.dataset.stride;
    clock.textContent = `step ${step} · ${(step * replay.dataset.period).toFixed(1)}\u00a0s`;
  };
  const pause = () => {
    clearInterval(timer);
    timer = null;
    play.textContent = "Play";
  };
  const advance = () => {
    if (slider.value === slider.max || replay.hidden) return pause();
    slider.stepUp();
    show();
  };

  slider.addEventListener("input", show);
  play.addEventListener("click", () => {
    if (timer) return pause();
    if (slider.value === slider.max) slider.value = 0;
    timer = setInterval(advance, 60);
    play.textContent = "Pause";
  });
  show();
}

const tabs = [...document.querySelectorAll(".tabs button")];
for (const chosen of tabs) {
  chosen.addEventListener("click", () => {
    for (const tab of tabs) {
      tab.setAttribute("aria-pressed", tab === chosen);
      document.getElementById(tab.getAttribute("aria-controls")).hidden = tab !== chosen;
    }
  });
}
