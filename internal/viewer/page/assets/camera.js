// Which part of a diagram's plane is in view, and the gestures that change that.

/** @typedef {{x: number, y: number, width: number, height: number}} Rect */

/** The room kept around what is brought into view, in pixels. */
const MARGIN = 20;
/** A diagram starts no smaller than `legible`, even if it then doesn't fit. */
const SCALE = { least: 0.15, legible: 0.75, most: 2 };

export class Camera {
  #x = 0;
  #y = 0;
  #scale = 1;
  #size = { width: 0, height: 0 };
  /** @type {HTMLElement | undefined} */
  #plane;
  /** @type {Rect[]} */
  #boxes = [];
  /** @type {ResizeObserver | undefined} */
  #observer;
  /** Once something has moved the camera, a change of size no longer centres it. */
  #wasMoved = false;

  /**
   * Takes charge of a viewport that is not in the document yet.
   * @param {HTMLElement} viewport
   * @param {HTMLElement} plane
   * @param {Rect[]} boxes
   * @param {Rect[]} added What to bring into view.
   */
  attach(viewport, plane, boxes, added) {
    this.#plane = plane;
    this.#boxes = boxes;
    this.#apply();
    let unseen = added;
    this.#observer?.disconnect();
    this.#observer = new ResizeObserver(([{ contentRect }]) => {
      if (contentRect.width === 0) return;
      const isFirst = this.#size.width === 0;
      const isResized = contentRect.width !== this.#size.width || contentRect.height !== this.#size.height;
      this.#size = contentRect;
      if (unseen.length > 0 && !isFirst) this.reveal(unseen);
      else if (isResized && !this.#wasMoved) this.#centre(SCALE.legible);
      unseen = [];
    });
    this.#observer.observe(viewport);
    this.#listen(viewport);
  }

  /** @param {HTMLElement} viewport */
  #listen(viewport) {
    viewport.addEventListener("wheel", (event) => {
      event.preventDefault();
      const { left, top } = viewport.getBoundingClientRect();
      if (event.ctrlKey || event.metaKey)
        this.zoom(2 ** (-Math.max(-30, Math.min(event.deltaY, 30)) / 100), event.clientX - left, event.clientY - top);
      else if (event.shiftKey) this.#move(-event.deltaX - event.deltaY, 0);
      else this.#move(-event.deltaX, -event.deltaY);
    });
    viewport.addEventListener("pointerdown", (event) => {
      if (event.button === 0 && event.target === viewport) viewport.setPointerCapture(event.pointerId);
    });
    viewport.addEventListener("pointermove", (event) => {
      if (viewport.hasPointerCapture(event.pointerId)) this.#move(event.movementX, event.movementY);
    });
  }

  /** Shows all of the diagram, however small that makes it. */
  fit() {
    this.#centre(SCALE.least);
  }

  /**
   * Zooms around a point of the viewport.
   * @param {number} factor
   */
  zoom(factor, x = this.#size.width / 2, y = this.#size.height / 2) {
    const scale = Math.max(SCALE.least, Math.min(this.#scale * factor, SCALE.most));
    const shrink = 1 - scale / this.#scale;
    this.#scale = scale;
    this.#move((x - this.#x) * shrink, (y - this.#y) * shrink);
  }

  /**
   * Moves as little as brings some boxes into view or, if they don't fit, their top left.
   * @param {Rect[]} boxes
   */
  reveal(boxes) {
    const { x, y, width, height } = boundsOf(boxes);
    /** @type {(start: number, length: number, room: number) => number} */
    const shift = (start, length, room) => Math.max(MARGIN - start, Math.min(0, room - MARGIN - start - length));
    const scale = this.#scale;
    this.#move(shift(this.#x + x * scale, width * scale, this.#size.width), shift(this.#y + y * scale, height * scale, this.#size.height));
  }

  /** @param {number} leastScale */
  #centre(leastScale) {
    if (this.#boxes.length === 0) return;
    const { x, y, width, height } = boundsOf(this.#boxes);
    this.#scale = Math.max(leastScale, Math.min(1, (this.#size.width - 2 * MARGIN) / width, (this.#size.height - 2 * MARGIN) / height));
    this.#x = this.#size.width / 2 - (x + width / 2) * this.#scale;
    this.#y = this.#size.height / 2 - (y + height / 2) * this.#scale;
    this.reveal(this.#boxes.slice(0, 1));
    this.#wasMoved = false;
  }

  /**
   * @param {number} dx
   * @param {number} dy
   */
  #move(dx, dy) {
    this.#x += dx;
    this.#y += dy;
    this.#wasMoved = true;
    this.#apply();
  }

  #apply() {
    if (this.#plane) this.#plane.style.transform = `translate(${Math.round(this.#x)}px, ${Math.round(this.#y)}px) scale(${this.#scale})`;
  }
}

/**
 * @param {Rect[]} boxes
 * @returns {Rect}
 */
function boundsOf(boxes) {
  const [x, y] = [Math.min(...boxes.map((b) => b.x)), Math.min(...boxes.map((b) => b.y))];
  return { x, y, width: Math.max(...boxes.map((b) => b.x + b.width)) - x, height: Math.max(...boxes.map((b) => b.y + b.height)) - y };
}
