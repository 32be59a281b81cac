using System;
using System.IO;
using UnityEngine;
using UnityEngine.Rendering;

namespace Bakefarm
{
    /// <summary>The contents of probes.bytes: probes, their tetrahedra, and a tree of planes that finds those.</summary>
    public sealed class ProbeMesh
    {
        const int Nothing = int.MinValue;
        const int Coefficients = 9;

        readonly Vector3[] points;
        readonly Vector3[][] harmonics;
        readonly int[][] tetrahedra;
        readonly PlaneNode[] tree;

        struct PlaneNode
        {
            public Vector3 normal;
            public float offset;
            public int over, under;
        }

        public ProbeMesh(byte[] bytes)
        {
            using (var reader = new BinaryReader(new MemoryStream(bytes)))
            {
                Func<Vector3> vector = () => new Vector3(reader.ReadSingle(), reader.ReadSingle(), reader.ReadSingle());
                points = Repeat(reader.ReadInt64(), vector);
                harmonics = Repeat(reader.ReadInt64(), () => Repeat(Coefficients, vector));
                tetrahedra = Repeat(reader.ReadInt64(), () => Repeat<int>(4, reader.ReadInt32));
                tree = Repeat(reader.ReadInt64(), () => new PlaneNode
                {
                    normal = vector(),
                    offset = reader.ReadSingle(),
                    over = reader.ReadInt32(),
                    under = reader.ReadInt32(),
                });
            }
        }

        /// <summary>Returns false if the point is outside the probes.</summary>
        public bool Sample(Vector3 point, out SphericalHarmonicsL2 light)
        {
            light = new SphericalHarmonicsL2();
            int link = 0;
            while (link >= 0) link = Vector3.Dot(tree[link].normal, point) > tree[link].offset ? tree[link].over : tree[link].under;
            if (link == Nothing) return false;

            int[] corners = tetrahedra[-1 - link];
            for (int c = 0; c < 4; c++)
            {
                Vector3 start = points[corners[(c + 1) % 4]];
                Vector3 across = Vector3.Cross(points[corners[(c + 2) % 4]] - start, points[corners[(c + 3) % 4]] - start);
                float weight = Mathf.Clamp01(Vector3.Dot(point - start, across) / Vector3.Dot(points[corners[c]] - start, across));
                for (int k = 0; k < Coefficients; k++)
                {
                    for (int color = 0; color < 3; color++) light[color, k] += weight * harmonics[corners[c]][k][color];
                }
            }
            return true;
        }

        static T[] Repeat<T>(long count, Func<T> read)
        {
            var items = new T[count];
            for (int i = 0; i < count; i++) items[i] = read();
            return items;
        }
    }
}
