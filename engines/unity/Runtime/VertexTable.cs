using System;
using System.Collections.Generic;
using System.Linq;
using UnityEngine;
using UnityEngine.Rendering;

namespace Bakefarm
{
    /// <summary>Splits a project's own mesh where the bake's charts meet, and gives it lightmap UVs.</summary>
    [Serializable]
    public sealed class VertexTable
    {
        const int UvChannels = 8;
        const int LightmapChannel = 1;

        public Part[] parts; // One for each submesh.

        [Serializable]
        public sealed class Part
        {
            public int[] sourceVertices, triangles;
            public float[] positions, uvs;
        }

        /// <summary>Returns null if the mesh cannot be read, or is not the one that was baked.</summary>
        public Mesh Rebuild(Mesh source)
        {
            List<int> order = source != null && source.isReadable ? FindVertices(source) : null;
            if (order == null) return null;

            var mesh = new Mesh { name = source.name, hideFlags = HideFlags.DontSave };
            mesh.indexFormat = order.Count > ushort.MaxValue ? IndexFormat.UInt32 : IndexFormat.UInt16;
            mesh.vertices = Pick(source.vertices, order);
            mesh.normals = Pick(source.normals, order);
            mesh.tangents = Pick(source.tangents, order);
            mesh.colors = Pick(source.colors, order);
            var values = new List<Vector4>();
            for (int channel = 0; channel < UvChannels; channel++)
            {
                source.GetUVs(channel, values);
                if (channel != LightmapChannel && values.Count > 0) mesh.SetUVs(channel, Pick(values, order));
            }

            var uvs = new List<Vector2>();
            mesh.subMeshCount = parts.Length;
            for (int p = 0; p < parts.Length; p++)
            {
                mesh.SetTriangles(parts[p].triangles.Select(corner => corner + uvs.Count).ToArray(), p);
                for (int i = 0; i < parts[p].uvs.Length; i += 2) uvs.Add(new Vector2(parts[p].uvs[i], parts[p].uvs[i + 1]));
            }
            mesh.uv2 = uvs.ToArray();
            return mesh;
        }

        List<int> FindVertices(Mesh source)
        {
            if (source.subMeshCount != parts.Length) return null;
            Vector3[] positions = source.vertices;
            var order = new List<int>();
            for (int p = 0; p < parts.Length; p++)
            {
                Part part = parts[p];
                // Submeshes may share their vertices, or follow one another.
                int first = source.GetIndices(p).Min() - part.sourceVertices.Min();
                for (int v = 0; v < part.sourceVertices.Length; v++)
                {
                    int index = first + part.sourceVertices[v];
                    var baked = new Vector3(part.positions[3 * v], part.positions[3 * v + 1], part.positions[3 * v + 2]);
                    if (index < 0 || index >= positions.Length || positions[index] != baked) return null;
                    order.Add(index);
                }
            }
            return order;
        }

        static T[] Pick<T>(IList<T> values, List<int> order)
        {
            return values.Count == 0 ? new T[0] : order.Select(index => values[index]).ToArray();
        }
    }
}
