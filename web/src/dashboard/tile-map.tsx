import type { VNode } from "preact";
import type { Job, Tile } from "../shared/api.ts";
import { count } from "../shared/format.ts";

const STATES = ["Done", "Under way", "Waiting", "No work"] as const;

function stateOf({ tasks, tasksDone }: Tile, finished: boolean): (typeof STATES)[number] {
  if (finished || (tasks > 0 && tasksDone >= tasks)) return "Done";
  if (tasks === 0) return "No work";
  return tasksDone > 0 ? "Under way" : "Waiting";
}

/** Numbers the values in order, with one step for any gap, so that a far tile does not shrink the rest. */
function packed(values: number[]): { places: Map<number, number>; size: number } {
  const places = new Map<number, number>();
  let size = 0;
  for (const value of [...new Set(values)].sort((a, b) => a - b)) {
    if (size > 0 && !places.has(value - 1)) ++size;
    places.set(value, size++);
  }
  return { places, size };
}

/** The tiles from above, with stacked ones as one. Each state is one path, however many tiles it has. */
export function TileMap({ job, tiles }: { job: Job; tiles: Tile[] }): VNode {
  const columns = new Map<string, Tile>();
  for (const tile of tiles) {
    const key = `${tile.x} ${tile.z}`;
    const { tasks = 0, tasksDone = 0 } = columns.get(key) ?? {};
    columns.set(key, { ...tile, tasks: tasks + tile.tasks, tasksDone: tasksDone + tile.tasksDone });
  }
  const across = packed(tiles.map((tile) => tile.x));
  const down = packed(tiles.map((tile) => tile.z));
  const square = ({ x, z }: Tile, filled = 1) =>
    `M${across.places.get(x)} ${(down.places.get(z) ?? 0) + 0.92}h.92v${-0.92 * filled}h-.92z`;
  const finished = job.state === "SUCCEEDED";
  const inState = Map.groupBy(columns.values(), (tile) => stateOf(tile, finished));
  return (
    <>
      <svg
        class="tiles"
        viewBox={`0 0 ${across.size} ${down.size}`}
        height={Math.min(220, 72 * down.size)}
        role="img"
        aria-label="Map of the tiles"
      >
        {STATES.map((state) => (
          <path
            key={state}
            data-state={state}
            d={
              inState
                .get(state)
                ?.map((tile) => square(tile))
                .join("") ?? ""
            }
          />
        ))}
        <path
          class="filled"
          d={
            inState
              .get("Under way")
              ?.map((tile) => square(tile, tile.tasksDone / tile.tasks))
              .join("") ?? ""
          }
        />
      </svg>
      <div class="row key">
        {STATES.map((state) => (
          <span key={state} data-state={state}>
            {state} {count(inState.get(state)?.length ?? 0)}
          </span>
        ))}
      </div>
    </>
  );
}
