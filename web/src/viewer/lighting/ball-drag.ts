import { Plane, type Ray, Sphere, Vector3 } from "three";
import { BALL_RADIUS_M } from "./ball.ts";

/** If a press is on the ball, takes it from the camera, and moves the ball across the view until it ends. */
export function dragBall(
  press: PointerEvent,
  ball: Vector3,
  rayAt: (event: PointerEvent) => Ray,
  forward: Vector3,
  onMove: (ball: Vector3) => void,
): void {
  const canvas = press.target;
  if (!(canvas instanceof HTMLCanvasElement) || press.button !== 0) return;
  const held = rayAt(press).intersectSphere(new Sphere(ball, BALL_RADIUS_M), new Vector3());
  if (!held) return;
  press.stopImmediatePropagation();
  canvas.setPointerCapture(press.pointerId);
  const plane = new Plane().setFromNormalAndCoplanarPoint(forward, held);
  const dragging = new AbortController();
  const move = (event: PointerEvent) => {
    event.stopImmediatePropagation();
    const point = rayAt(event).intersectPlane(plane, new Vector3());
    if (point) onMove(point.sub(held).add(ball));
  };
  canvas.addEventListener("pointermove", move, { capture: true, signal: dragging.signal });
  canvas.addEventListener("lostpointercapture", () => dragging.abort(), { once: true });
}
