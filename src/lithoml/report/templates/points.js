// Names the point nearest to the pointer on any figure that lists its points.
for (const plot of document.querySelectorAll(".plot[data-points]")) {
  const points = JSON.parse(plot.dataset.points);
  const tip = Object.assign(document.createElement("span"), { className: "tip", hidden: true });
  plot.append(tip);
  plot.addEventListener("pointerleave", () => { tip.hidden = true; });
  plot.addEventListener("pointermove", (event) => {
    const box = plot.getBoundingClientRect();
    let nearest = null, reach = 12;
    for (const point of points) {
      const away = Math.hypot(
        box.left + point[0] * box.width - event.clientX,
        box.top + point[1] * box.height - event.clientY,
      );
      if (away < reach) [nearest, reach] = [point, away];
    }
    tip.hidden = !nearest;
    if (!nearest) return;
    tip.textContent = nearest[2];
    tip.style.left = `${nearest[0] * 100}%`;
    tip.style.top = `${nearest[1] * 100}%`;
  });
}
