// Runs in the page: what a reader would see as cut off, overlapping or too small.
export function layoutFaults() {
  const faults = [];
  if (document.documentElement.scrollWidth > innerWidth) faults.push('the page scrolls sideways');
  const holders = document.querySelectorAll('.plot, .scroll > svg');
  for (const holder of holders.length ? holders : document.querySelectorAll('svg:root')) {
    const frame = holder.getBoundingClientRect();
    const labels = [...holder.querySelectorAll('text')].map((text) => ({
      words: text.textContent.slice(0, 40),
      box: text.getBoundingClientRect(),
    }));
    labels.forEach(({ words, box }, place) => {
      if (!box.width) return;
      const beyond = Math.max(
        frame.left - box.left, box.right - frame.right, frame.top - box.top, box.bottom - frame.bottom);
      if (beyond > 1) faults.push(`"${words}" is clipped`);
      if (Math.max(box.height, box.width) < 11) faults.push(`"${words}" is too small`);
      for (const other of labels.slice(0, place)) {
        const across = Math.min(box.right, other.box.right) - Math.max(box.left, other.box.left);
        const down = Math.min(box.bottom, other.box.bottom) - Math.max(box.top, other.box.top);
        if (across > 1 && down > 2) faults.push(`"${words}" overlaps "${other.words}"`);
      }
    });
  }
  return faults;
}
