import type { VNode } from "preact";
import type { Vector3 } from "three";
import type { Offer, Wishes } from "./wishes.ts";

const FIRST_HOUR = 10;

function Switch(props: {
  name: string;
  on: boolean;
  disabled?: boolean;
  onSet: (on: boolean) => void;
}): VNode {
  return (
    <label>
      <input
        type="checkbox"
        checked={props.on}
        disabled={props.disabled}
        onChange={(event) => props.onSet(event.currentTarget.checked)}
      />
      <span class="name">{props.name}</span>
    </label>
  );
}

function Position({ point, onMove }: { point: Vector3; onMove: (point: Vector3) => void }): VNode {
  return (
    <div class="row position">
      {["X", "Y", "Z"].map((name, axis) => (
        <input
          key={name}
          type="number"
          aria-label={`Ball ${name}`}
          step={0.1}
          value={Number(point.getComponent(axis).toFixed(2))}
          onChange={({ currentTarget: { valueAsNumber } }) => {
            if (Number.isFinite(valueAsNumber)) onMove(point.clone().setComponent(axis, valueAsNumber));
          }}
        />
      ))}
    </div>
  );
}

function clock(hour: number): string {
  const minutes = Math.round(60 * hour);
  return `${Math.floor(minutes / 60)}:${`${minutes % 60}`.padStart(2, "0")}`;
}

/** Each control shows only if a bake has the output that it needs. */
export function LightingControls(props: {
  offers: Offer[];
  wishes: Wishes;
  onChange: (change: Partial<Wishes>) => void;
  placeBall: () => Vector3 | undefined;
}): VNode {
  const { offers, onChange } = props;
  const { bumps, gloss, ball, screenGi, propsByProbes, hour, off } = props.wishes;
  const groups = [...new Set(offers.flatMap((offer) => offer.groups))];
  const directional = offers.some((offer) => offer.directional);
  const probes = offers.some((offer) => offer.probes);
  const relit = groups.some((name) => hour !== undefined || off.includes(name));
  const finishes = directional || (groups.length > 0 && hour !== undefined);
  return (
    <>
      {groups.length > 0 && (
        <fieldset>
          <legend>Lights</legend>
          <div class="row">
            <Switch
              name="Time of day"
              on={hour !== undefined}
              onSet={(on) => onChange({ hour: on ? FIRST_HOUR : undefined })}
            />
            <span class="spacer" />
            {hour !== undefined && <output>{clock(hour)}</output>}
          </div>
          {hour !== undefined && (
            <input
              type="range"
              aria-label="Hour"
              min={0}
              max={24}
              step={0.05}
              value={hour}
              onInput={(event) => onChange({ hour: event.currentTarget.valueAsNumber })}
            />
          )}
          {groups.map((name) => (
            <Switch
              key={name}
              name={name}
              on={!off.includes(name)}
              onSet={(on) => onChange({ off: on ? off.filter((other) => other !== name) : [...off, name] })}
            />
          ))}
        </fieldset>
      )}
      {probes && (
        <fieldset>
          <legend>Probes</legend>
          <Switch
            name="Moving ball"
            on={ball !== undefined}
            onSet={(on) => onChange({ ball: on ? props.placeBall() : undefined })}
          />
          {ball && (
            <>
              <Position point={ball} onMove={(point) => onChange({ ball: point })} />
              <p class="muted">Drag the ball to move it.</p>
              <Switch name="Screen-space GI" on={screenGi} onSet={(on) => onChange({ screenGi: on })} />
            </>
          )}
          {offers.some((offer) => offer.probes && offer.vertex) && (
            <Switch
              name="Props by probes and AO"
              on={propsByProbes || relit}
              disabled={relit}
              onSet={(on) => onChange({ propsByProbes: on })}
            />
          )}
        </fieldset>
      )}
      {(finishes || (probes && ball)) && (
        <fieldset>
          <legend>Surfaces</legend>
          {finishes && <Switch name="Normal maps" on={bumps} onSet={(on) => onChange({ bumps: on })} />}
          <Switch name="Specular highlights" on={gloss} onSet={(on) => onChange({ gloss: on })} />
        </fieldset>
      )}
    </>
  );
}
