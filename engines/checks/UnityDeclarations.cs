// Just enough of Unity's scripting API to compile the package without Unity. Nothing here is shipped or run.
using System;
using System.Collections.Generic;

namespace UnityEngine
{
    public class ExecuteAlways : Attribute { }
    public class HideInInspector : Attribute { }
    public class TooltipAttribute : Attribute { public TooltipAttribute(string text) { } }
    public class RequireComponent : Attribute { public RequireComponent(Type type) { } }

    public enum HideFlags { DontSave }
    public enum TextureWrapMode { Clamp }
    public enum LightmapsMode { NonDirectional, CombinedDirectional }
    public enum LightmapBakeType { Baked, Mixed }
    public enum MixedLightingMode { Shadowmask }

    public struct Color { }
    public struct Bounds { public Vector3 center; }
    public struct Vector2 { public extern Vector2(float x, float y); }
    public struct Vector4 { public extern Vector4(float x, float y, float z, float w); }
    public struct Vector3
    {
        public extern Vector3(float x, float y, float z);
        public extern float this[int index] { get; }
        public static extern float Dot(Vector3 a, Vector3 b);
        public static extern Vector3 Cross(Vector3 a, Vector3 b);
        public static extern Vector3 operator -(Vector3 a, Vector3 b);
        public static extern bool operator ==(Vector3 a, Vector3 b);
        public static extern bool operator !=(Vector3 a, Vector3 b);
    }
    public struct LightBakingOutput
    {
        public bool isBaked;
        public LightmapBakeType lightmapBakeType;
        public MixedLightingMode mixedLightingMode;
        public int occlusionMaskChannel, probeOcclusionLightIndex;
    }

    public class Object
    {
        public string name;
        public HideFlags hideFlags;
        public static extern void DestroyImmediate(Object target);
    }
    public class Component : Object { public extern T GetComponent<T>(); }
    public class MonoBehaviour : Component { public readonly bool isActiveAndEnabled; }
    public class Transform : Component
    {
        public readonly int childCount;
        public extern Transform GetChild(int index);
    }
    public class Light : Component { public LightBakingOutput bakingOutput; }
    public class MeshFilter : Component { public Mesh sharedMesh; }
    public class Renderer : Component
    {
        public Bounds bounds;
        public int lightmapIndex;
        public Vector4 lightmapScaleOffset;
        public Rendering.LightProbeUsage lightProbeUsage;
        public extern void GetPropertyBlock(MaterialPropertyBlock block);
        public extern void SetPropertyBlock(MaterialPropertyBlock block);
    }
    public class MeshRenderer : Renderer { }
    public class Texture2D : Object { }
    public class TextAsset : Object
    {
        public readonly string text;
        public readonly byte[] bytes;
    }
    public class Mesh : Object
    {
        public readonly bool isReadable;
        public int subMeshCount;
        public Rendering.IndexFormat indexFormat;
        public Vector3[] vertices, normals;
        public Vector4[] tangents;
        public Vector2[] uv2;
        public Color[] colors;
        public extern int[] GetIndices(int submesh);
        public extern void SetTriangles(int[] triangles, int submesh);
        public extern void GetUVs(int channel, List<Vector4> uvs);
        public extern void SetUVs(int channel, Vector4[] uvs);
    }
    public class MaterialPropertyBlock { public extern void CopySHCoefficientArraysFrom(Rendering.SphericalHarmonicsL2[] probes); }
    public class LightmapData { public Texture2D lightmapColor, lightmapDir, shadowMask; }

    public static class LightmapSettings
    {
        public static LightmapData[] lightmaps;
        public static LightmapsMode lightmapsMode;
    }
    public static class Debug { public static extern void LogWarning(object message, Object context); }
    public static class JsonUtility { public static extern T FromJson<T>(string json); }
    public static class Mathf { public static extern float Clamp01(float value); }
    public static class Resources { public static extern T[] FindObjectsOfTypeAll<T>() where T : Object; }
}

namespace UnityEngine.Rendering
{
    public enum IndexFormat { UInt16, UInt32 }
    public enum LightProbeUsage { BlendProbes, CustomProvided }
    public struct SphericalHarmonicsL2 { public extern float this[int color, int coefficient] { get; set; } }
}

namespace UnityEngine.SceneManagement
{
    public struct Scene { }
    public enum LoadSceneMode { }
    public static class SceneManager { public static Action<Scene, LoadSceneMode> sceneLoaded; }
}

namespace UnityEditor
{
    public class MenuItem : Attribute { public MenuItem(string path) { } }
    public class MenuCommand { public UnityEngine.Object context; }

    public enum TextureImporterType { Default, Lightmap }
    public enum TextureImporterNPOTScale { None }
    public enum TextureImporterCompression { Uncompressed }

    public class AssetImporter { public readonly bool importSettingsMissing; }
    public class TextureImporter : AssetImporter
    {
        public TextureImporterType textureType;
        public bool sRGBTexture, mipmapEnabled;
        public int maxTextureSize;
        public TextureImporterNPOTScale npotScale;
        public UnityEngine.TextureWrapMode wrapMode;
        public TextureImporterCompression textureCompression;
    }
    public class AssetPostprocessor
    {
        public string assetPath;
        public readonly AssetImporter assetImporter;
    }

    public static class AssetDatabase
    {
        public static extern string GetAssetPath(UnityEngine.Object asset);
        public static extern T LoadAssetAtPath<T>(string path) where T : UnityEngine.Object;
    }
    public static class EditorUtility
    {
        public static extern bool IsPersistent(UnityEngine.Object target);
        public static extern void SetDirty(UnityEngine.Object target);
    }
}
