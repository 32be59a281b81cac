import type { VNode } from "preact";
import { useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import { messageOf } from "../shared/format.ts";
import { useShortcuts } from "../shared/hooks.ts";
import { Divider } from "./compare.tsx";
import { dragBall } from "./lighting/ball-drag.ts";
import { LightingControls } from "./lighting/controls.tsx";
import { linkedWishes, type Wishes } from "./lighting/wishes.ts";
import { MODE_KEYS, type ModeKey, modeOf } from "./modes.ts";
import { Exposure, ModeList, Surface } from "./panel.tsx";
import type { Pick } from "./pick.ts";
import { useQuery } from "./query.ts";
import type { ShownBake } from "./shown-bake.ts";
import { Stage } from "./stage.ts";
import type { Watched } from "./use-bake.ts";

const CLICK_SLACK_PIXELS = 4;

/** The picture and its controls. */
export function Workspace({
  first,
  second,
}: {
  first: Watched & { shown: ShownBake };
  second: Watched;
}): VNode {
  const canvas = useRef<HTMLCanvasElement>(null);
  const marker = useRef<HTMLDivElement>(null);
  const pressed = useRef({ x: 0, y: 0 });
  const [stage, setStage] = useState<Stage>();
  const [prepared, setPrepared] = useState<{ bakes: ShownBake[]; mode: ModeKey; wishes: Wishes }>();
  const [wishes, setWishes] = useState(() => linkedWishes(new URLSearchParams(location.search)));
  const [problem, setProblem] = useState<string>();
  const [wantedMode, setMode] = useQuery("mode");
  const [linkedStops] = useQuery("exposure");
  const [highlights, setHighlights] = useQuery("highlights");
  const [chosenStops, setStops] = useState(
    Number.isFinite(Number(linkedStops)) ? Number(linkedStops) : undefined,
  );
  const [meteredStops, setMeteredStops] = useState(0);
  const [flying, setFlying] = useState(false);
  const [split, setSplit] = useState(0.5);
  const [picks, setPicks] = useState<(Pick | undefined)[]>([]);

  const bakes = useMemo(
    () => [first.shown, second.shown].filter((bake) => bake !== undefined),
    [first.shown, second.shown],
  );
  const names = [first, second].map(({ job }) => job?.name ?? "");
  const offers = bakes.flatMap(({ lighting }) => lighting?.offer ?? []);
  const canInspect = bakes.every((bake) => bake.hasInspection);
  const isOffered = (key: ModeKey) => canInspect || !modeOf(key).needsInspection;
  const mode = MODE_KEYS.find((key) => key === wantedMode && isOffered(key)) ?? "lit";
  const showsColour = mode === "lit";
  const exposureStops = chosenStops ?? meteredStops;
  const softHighlights = highlights !== "clip";

  useLayoutEffect(() => {
    if (!canvas.current || !marker.current) return;
    try {
      const made = new Stage(canvas.current, marker.current);
      made.navigation.reset(first.shown.bake);
      setStage(made);
    } catch (error) {
      const hint = canvas.current.getContext("webgl2") ? "" : " Turn on the browser's graphics acceleration.";
      setProblem(messageOf(error) + hint);
    }
  }, [first.shown]);
  useLayoutEffect(() => {
    if (stage) setMeteredStops(stage.meter(first.shown, showsColour ? "lit" : "light"));
  }, [stage, first.shown, showsColour]);
  // biome-ignore lint/correctness/useExhaustiveDependencies: a draft gains its other outputs in place.
  useLayoutEffect(() => {
    let current = true;
    Promise.all(bakes.map((bake) => bake.prepare(mode, wishes))).then(
      (steps) => {
        if (!current) return;
        for (const apply of steps) apply?.();
        setPrepared({ bakes, mode, wishes });
        if (stage) setProblem(undefined);
      },
      (error: unknown) => current && setProblem(messageOf(error)),
    );
    return () => {
      current = false;
    };
  }, [stage, bakes, mode, wishes, first.light, second.light]);
  const ready = prepared?.bakes === bakes && prepared.mode === mode;
  // biome-ignore lint/correctness/useExhaustiveDependencies: each preparation changes the bakes in place.
  useLayoutEffect(() => {
    const marked = picks.find(Boolean)?.point;
    if (ready) stage?.show({ bakes, mode, exposureStops, softHighlights, split, marked });
  }, [ready, prepared, stage, bakes, mode, exposureStops, softHighlights, split, picks]);

  const meter = () => {
    setStops(undefined);
    setMeteredStops(stage?.meter(first.shown, showsColour ? "lit" : "light") ?? 0);
  };
  const fly = (on: boolean) => {
    if (stage) stage.navigation.flying = on;
    setFlying(on);
  };
  const frame = () => stage?.navigation.reset(first.shown.bake, true);
  const sharesOf = ({ offsetX, offsetY }: MouseEvent) =>
    [offsetX / (canvas.current?.clientWidth ?? 1), offsetY / (canvas.current?.clientHeight ?? 1)] as const;
  const pickAt = (event: MouseEvent) => stage?.pick(...sharesOf(event)) ?? [];
  const wish = (change: Partial<Wishes>) => setWishes((old) => ({ ...old, ...change }));
  const press = (event: PointerEvent) => {
    pressed.current = { x: event.x, y: event.y };
    if (!stage || !wishes.ball || !offers.some((offer) => offer.probes)) return;
    const rayAt = (at: PointerEvent) => stage.rayAt(...sharesOf(at)).ray;
    dragBall(event, wishes.ball, rayAt, stage.rayAt(0.5, 0.5).ray.direction, (ball) => wish({ ball }));
  };
  useShortcuts({
    ...Object.fromEntries(MODE_KEYS.map((key, index) => [index + 1, () => isOffered(key) && setMode(key)])),
    "[": () => setStops(exposureStops - 0.5),
    "]": () => setStops(exposureStops + 0.5),
    x: meter,
    f: () => fly(!flying),
    h: frame,
    p: () => setPicks(stage?.pick(0.5, 0.5) ?? []),
    Escape: () => setPicks([]),
  });

  return (
    <main class="workspace">
      <aside>
        <ModeList mode={mode} canInspect={canInspect} onChoose={setMode} />
        <LightingControls
          offers={offers}
          wishes={wishes}
          onChange={wish}
          placeBall={() => stage?.spotInView()}
        />
        <Exposure
          stops={exposureStops}
          metered={meteredStops}
          soft={softHighlights}
          disabled={!modeOf(mode).exposed}
          onStops={setStops}
          onMeter={meter}
          onSoft={(soft) => setHighlights(soft ? undefined : "clip")}
        />
        <fieldset>
          <legend>Camera</legend>
          <div class="row">
            <button type="button" aria-pressed={!flying} onClick={() => fly(false)}>
              Orbit
            </button>
            <button type="button" aria-pressed={flying} onClick={() => fly(true)}>
              Fly
            </button>
            <button type="button" onClick={frame}>
              Frame
            </button>
          </div>
          <p class="muted">
            {flying ? "Drag to look, and move with W A S D." : "Drag to orbit, and scroll to zoom."} Click a
            surface to measure it.
          </p>
        </fieldset>
      </aside>
      <div class="view" aria-busy={!ready || prepared.wishes !== wishes}>
        <canvas
          ref={canvas}
          tabIndex={0}
          aria-label="The baked scene"
          onPointerDownCapture={press}
          onClick={(event) => {
            const moved = Math.hypot(event.x - pressed.current.x, event.y - pressed.current.y);
            if (moved < CLICK_SLACK_PIXELS) setPicks(pickAt(event));
          }}
          onDblClick={(event) => {
            const point = pickAt(event).find(Boolean)?.point;
            if (point) stage?.navigation.focus(point);
          }}
        />
        <div ref={marker} class="marker" />
        {second.shown && <Divider names={names} split={split} onSplit={setSplit} />}
        <div class="overlay">
          {problem && (
            <p class="notice failed" role="alert">
              {problem}
            </p>
          )}
          {picks
            .slice(0, bakes.length)
            .map(
              (pick, side) =>
                pick && <Surface key={names[side]} pick={pick} bake={second.shown && names[side]} />,
            )}
        </div>
      </div>
    </main>
  );
}
