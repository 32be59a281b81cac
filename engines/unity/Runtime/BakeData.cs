using System;

namespace Bakefarm
{
    /// <summary>The contents of bakefarm_unity.json. Every value is already in Unity's conventions.</summary>
    [Serializable]
    public sealed class BakeData
    {
        public const string FileName = "bakefarm_unity.json";

        public Page[] pages;
        public Instance[] instances;
        public BakedLight[] lights;
        public VertexTable[] meshes;
        public string probes;

        [Serializable]
        public sealed class Page
        {
            public string color, direction, shadowMask;
        }

        [Serializable]
        public sealed class Instance
        {
            public string id, path;
            public int scene, lightmapIndex;
            public float[] scaleOffset;
            public int mesh; // An index into meshes, or -1.
        }

        [Serializable]
        public sealed class BakedLight
        {
            public string path;
            public int scene;
            public int maskChannel; // -1 if the lightmaps hold all of its light.
        }
    }
}
