using System;
using System.Collections.Generic;
using System.Linq;
using UnityEngine;
using UnityEngine.Rendering;
using UnityEngine.SceneManagement;

namespace Bakefarm
{
    /// <summary>Applies one export. Unity does not save what scripts set, so this does it on every load.</summary>
    [ExecuteAlways]
    public sealed class BakefarmLightmaps : MonoBehaviour
    {
        static readonly List<BakefarmLightmaps> Enabled = new List<BakefarmLightmaps>();

        [Tooltip("The export's bakefarm_unity.json")]
        public TextAsset data;
        [Tooltip("The imported model of each scene file, in order")]
        public Transform[] roots = new Transform[0];
        [Tooltip("The roots are the files that were baked, and the export was made with --source")]
        public bool ownMeshes;
        [Tooltip("Found by path when the export is loaded. Set those by hand that were not found")]
        public List<Binding> bindings = new List<Binding>();
        [HideInInspector] public Texture2D[] colors = new Texture2D[0], directions = new Texture2D[0], masks = new Texture2D[0];
        [HideInInspector] public TextAsset probes;

        readonly Dictionary<int, Mesh> rebuilt = new Dictionary<int, Mesh>();
        [NonSerialized] BakeData bake;
        ProbeMesh probeMesh;

        [Serializable]
        public sealed class Binding
        {
            public string id;
            public MeshRenderer renderer;
            [HideInInspector] public Mesh ownMesh;
        }

        public static bool SampleProbes(Vector3 point, out SphericalHarmonicsL2 light)
        {
            foreach (BakefarmLightmaps set in Enabled)
            {
                if (set.probeMesh != null && set.probeMesh.Sample(point, out light)) return true;
            }
            light = new SphericalHarmonicsL2();
            return false;
        }

        /// <summary>Reads the export again. A binding stays as long as its id does, wherever its object moves.</summary>
        public void Reload()
        {
            OnDisable();
            Dictionary<string, MeshRenderer> known = bindings.Where(b => b.renderer != null)
                .GroupBy(b => b.id).ToDictionary(same => same.Key, same => same.First().renderer);
            NodePaths[] paths = roots.Select(root => new NodePaths(root)).ToArray();
            bindings.Clear();
            foreach (BakeData.Instance instance in JsonUtility.FromJson<BakeData>(data.text).instances)
            {
                MeshRenderer found;
                if (!known.TryGetValue(instance.id, out found) && instance.scene < paths.Length)
                {
                    found = paths[instance.scene].Find<MeshRenderer>(instance.path);
                }
                Mesh mesh = found != null ? found.GetComponent<MeshFilter>().sharedMesh : null;
                bindings.Add(new Binding { id = instance.id, renderer = found, ownMesh = ownMeshes ? mesh : null });
            }
            if (isActiveAndEnabled) OnEnable();
        }

        void OnEnable()
        {
            if (data == null) return;
            bake = JsonUtility.FromJson<BakeData>(data.text);
            probeMesh = probes != null ? new ProbeMesh(probes.bytes) : null;
            Enabled.Add(this);
            SceneManager.sceneLoaded += OnSceneLoaded;
            MarkLights();
            ApplyAll();
        }

        void OnDisable()
        {
            if (!Enabled.Remove(this)) return;
            SceneManager.sceneLoaded -= OnSceneLoaded;
            foreach (Binding binding in bindings.Where(b => b.renderer != null))
            {
                binding.renderer.lightmapIndex = -1;
                if (binding.ownMesh != null) binding.renderer.GetComponent<MeshFilter>().sharedMesh = binding.ownMesh;
            }
            foreach (Mesh mesh in rebuilt.Values.Where(m => m != null)) DestroyImmediate(mesh);
            rebuilt.Clear();
            ApplyAll();
        }

        // Loading a scene replaces the lightmaps with its own.
        void OnSceneLoaded(Scene scene, LoadSceneMode mode)
        {
            if (Enabled[0] == this) ApplyAll();
        }

        // Unity has one list of lightmaps, so the pages of all loaded exports follow one another in it.
        static void ApplyAll()
        {
            var maps = new List<LightmapData>();
            var firstPages = new List<int>();
            foreach (BakefarmLightmaps set in Enabled)
            {
                firstPages.Add(maps.Count);
                maps.AddRange(set.colors.Select((color, page) =>
                    new LightmapData { lightmapColor = color, lightmapDir = set.directions[page], shadowMask = set.masks[page] }));
            }
            bool directional = maps.Count > 0 && maps.All(map => map.lightmapDir != null);
            LightmapSettings.lightmapsMode = directional ? LightmapsMode.CombinedDirectional : LightmapsMode.NonDirectional;
            LightmapSettings.lightmaps = maps.ToArray();
            for (int i = 0; i < Enabled.Count; i++) Enabled[i].ApplyToRenderers(firstPages[i]);
        }

        void ApplyToRenderers(int firstPage)
        {
            ILookup<string, Binding> bound = bindings.Where(b => b.renderer != null).ToLookup(b => b.id);
            var unlit = new List<string>();
            foreach (BakeData.Instance instance in bake.instances)
            {
                Binding binding = bound[instance.id].FirstOrDefault();
                if (binding == null || (ownMeshes && !SwapInRebuiltMesh(binding, instance.mesh)))
                {
                    unlit.Add(instance.id);
                    continue;
                }
                float[] place = instance.scaleOffset;
                binding.renderer.lightmapIndex = firstPage + instance.lightmapIndex;
                binding.renderer.lightmapScaleOffset = new Vector4(place[0], place[1], place[2], place[3]);
            }
            if (unlit.Count == 0) return;
            // The console would take a name's angle brackets for markup.
            string example = unlit[0].Replace("<", "<\u200B");
            Debug.LogWarning("bakefarm: " + unlit.Count + " instances have no renderer, or no readable mesh that fits, such as " + example, this);
        }

        bool SwapInRebuiltMesh(Binding binding, int table)
        {
            if (table < 0) return false;
            if (!rebuilt.ContainsKey(table)) rebuilt[table] = bake.meshes[table].Rebuild(binding.ownMesh);
            if (rebuilt[table] == null) return false;
            binding.renderer.GetComponent<MeshFilter>().sharedMesh = rebuilt[table];
            return true;
        }

        void MarkLights()
        {
            NodePaths[] paths = roots.Select(root => new NodePaths(root)).ToArray();
            foreach (BakeData.BakedLight baked in bake.lights.Where(l => l.scene < paths.Length))
            {
                Light found = paths[baked.scene].Find<Light>(baked.path);
                if (found == null) continue;
                found.bakingOutput = new LightBakingOutput
                {
                    isBaked = true,
                    lightmapBakeType = baked.maskChannel < 0 ? LightmapBakeType.Baked : LightmapBakeType.Mixed,
                    mixedLightingMode = MixedLightingMode.Shadowmask,
                    occlusionMaskChannel = baked.maskChannel,
                    probeOcclusionLightIndex = -1,
                };
            }
        }
    }
}
