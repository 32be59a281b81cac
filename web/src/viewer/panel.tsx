import type { VNode } from "preact";
import { count, figure, length } from "../shared/format.ts";
import { Facts } from "../shared/parts.tsx";
import { MODE_KEYS, type ModeKey, modeOf } from "./modes.ts";
import type { Pick } from "./pick.ts";

export function ModeList(props: {
  mode: ModeKey;
  canInspect: boolean;
  onChoose: (mode: ModeKey) => void;
}): VNode {
  return (
    <fieldset class="modes">
      <legend>Show</legend>
      {MODE_KEYS.map((key, index) => (
        <label key={key}>
          <input
            type="radio"
            name="mode"
            aria-label={modeOf(key).name}
            checked={key === props.mode}
            disabled={modeOf(key).needsInspection && !props.canInspect}
            onChange={() => props.onChoose(key)}
          />
          {modeOf(key).name}
          <kbd>{index + 1}</kbd>
        </label>
      ))}
      <p class="muted">{modeOf(props.mode).about}</p>
      {props.mode === "noise" && (
        <div class="noise-key muted">
          <span>0</span>
          <span>12%</span>
          <span>50%</span>
        </div>
      )}
      {!props.canInspect && <p class="muted">The dimmed modes need a finished bake, from 0.2.0 on.</p>}
    </fieldset>
  );
}

const EXPOSURE_RANGE_STOPS = 8;

export function Exposure(props: {
  stops: number;
  metered: number;
  soft: boolean;
  disabled: boolean;
  onStops: (stops: number) => void;
  onMeter: () => void;
  onSoft: (soft: boolean) => void;
}): VNode {
  const middle = Math.round(props.metered);
  return (
    <fieldset disabled={props.disabled}>
      <legend>Exposure</legend>
      <input
        type="range"
        aria-label="Exposure"
        min={middle - EXPOSURE_RANGE_STOPS}
        max={middle + EXPOSURE_RANGE_STOPS}
        step={0.1}
        value={props.stops}
        onInput={(event) => props.onStops(event.currentTarget.valueAsNumber)}
      />
      <div class="row">
        <output class="spacer">{`${props.stops > 0 ? "+" : ""}${props.stops.toFixed(1)} stops`}</output>
        <button type="button" onClick={props.onMeter}>
          Auto
        </button>
      </div>
      <label>
        <input
          type="checkbox"
          checked={props.soft}
          onChange={(event) => props.onSoft(event.currentTarget.checked)}
        />
        Soften highlights
      </label>
    </fieldset>
  );
}

export function Surface({ pick, bake }: { pick: Pick; bake?: string }): VNode {
  const { reading } = pick;
  return (
    <section class="card surface" aria-label="Surface" aria-live="polite">
      {bake && <p class="muted name">{bake}</p>}
      <h2>{pick.name || "Unnamed"}</h2>
      <Facts
        facts={{
          Illuminance: reading && `${figure(reading.lux)} lux`,
          "Texel size": reading && Number.isFinite(reading.texelSizeM) && length(reading.texelSizeM),
          "Light, RGB": reading?.light.toArray().map(figure).join(" · "),
          Texel: reading && `${count(reading.texel.x)} · ${count(reading.texel.y)} of page ${reading.page}`,
          Material: pick.material,
          Position: pick.point
            .toArray()
            .map((metres) => metres.toFixed(2))
            .join(" · "),
        }}
      />
      {!reading && (
        <p class="muted">
          It has no lightmap: it moves, is lit at its vertices, or was left out of the bake.
        </p>
      )}
    </section>
  );
}
