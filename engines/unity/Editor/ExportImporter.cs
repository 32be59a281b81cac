using System.IO;
using System.Linq;
using UnityEditor;
using UnityEngine;

namespace Bakefarm
{
    /// <summary>Keeps an export's textures exact, and loads the export again whenever it changes.</summary>
    sealed class ExportImporter : AssetPostprocessor
    {
        const int LargestPage = 8192;

        [MenuItem("CONTEXT/BakefarmLightmaps/Load Export")]
        static void LoadFromMenu(MenuCommand command)
        {
            Load((BakefarmLightmaps)command.context);
        }

        static void OnPostprocessAllAssets(string[] imported, string[] deleted, string[] moved, string[] movedFrom)
        {
            foreach (BakefarmLightmaps set in Resources.FindObjectsOfTypeAll<BakefarmLightmaps>())
            {
                if (set.data == null || EditorUtility.IsPersistent(set)) continue;
                if (imported.Any(path => Path.GetDirectoryName(path) == FolderOf(set))) Load(set);
            }
        }

        void OnPreprocessTexture()
        {
            string file = Path.Combine(Path.GetDirectoryName(assetPath), BakeData.FileName);
            if (!File.Exists(file) || !File.ReadAllText(file).Contains("\"" + Path.GetFileName(assetPath) + "\"")) return;
            var importer = (TextureImporter)assetImporter;
            if (!importer.importSettingsMissing) return; // The user may have changed them since.
            importer.textureType = assetPath.EndsWith(".exr") ? TextureImporterType.Lightmap : TextureImporterType.Default;
            importer.sRGBTexture = false;
            importer.mipmapEnabled = false;
            importer.npotScale = TextureImporterNPOTScale.None;
            importer.maxTextureSize = LargestPage;
            importer.wrapMode = TextureWrapMode.Clamp;
            importer.textureCompression = TextureImporterCompression.Uncompressed;
        }

        static void Load(BakefarmLightmaps set)
        {
            if (set.data == null) throw new System.InvalidOperationException("bakefarm: set Data to " + BakeData.FileName + " first");
            BakeData bake = JsonUtility.FromJson<BakeData>(set.data.text);
            set.colors = bake.pages.Select(page => Beside<Texture2D>(set, page.color)).ToArray();
            set.directions = bake.pages.Select(page => Beside<Texture2D>(set, page.direction)).ToArray();
            set.masks = bake.pages.Select(page => Beside<Texture2D>(set, page.shadowMask)).ToArray();
            set.probes = Beside<TextAsset>(set, bake.probes);
            set.Reload();
            EditorUtility.SetDirty(set);
        }

        static string FolderOf(BakefarmLightmaps set)
        {
            return Path.GetDirectoryName(AssetDatabase.GetAssetPath(set.data));
        }

        static T Beside<T>(BakefarmLightmaps set, string name) where T : Object
        {
            return string.IsNullOrEmpty(name) ? null : AssetDatabase.LoadAssetAtPath<T>(FolderOf(set).Replace('\\', '/') + "/" + name);
        }
    }
}
