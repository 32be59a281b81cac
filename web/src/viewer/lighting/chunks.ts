const VERSION = 1;
const HEAD_BYTES = 8;

/** A file of probes, transfer or vertex light, as docs/probes.md has them. A missing chunk is empty. */
export class Chunks {
  readonly #chunks = new Map<string, ArrayBuffer>();

  constructor(name: string, magic: string, file: ArrayBuffer) {
    const view = new DataView(file);
    const damaged = new Error(`${name} is damaged, or from a later bakefarm. Bake it again`);
    const head = (at: number) => {
      if (at + HEAD_BYTES > file.byteLength) throw damaged;
      return [String.fromCharCode(...new Uint8Array(file, at, 4)), view.getUint32(at + 4, true)] as const;
    };
    const [kind, version] = head(0);
    if (kind !== magic || version !== VERSION) throw damaged;
    for (let at = HEAD_BYTES; at < file.byteLength; ) {
      const [tag, length] = head(at);
      at += HEAD_BYTES + length;
      if (at > file.byteLength) throw damaged;
      this.#chunks.set(tag, file.slice(at - length, at));
    }
  }

  bytes(tag: string): ArrayBuffer {
    return this.#chunks.get(tag) ?? new ArrayBuffer(0);
  }

  floats(tag: string): Float32Array {
    return new Float32Array(this.bytes(tag));
  }

  integers(tag: string): Uint32Array {
    return new Uint32Array(this.bytes(tag));
  }
}

export function record<T extends Float32Array | Uint32Array>(values: T, index: number, size: number): T {
  return values.subarray(index * size, (index + 1) * size) as T;
}
