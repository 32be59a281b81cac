using System.Collections.Generic;
using UnityEngine;

namespace Bakefarm
{
    /// <summary>Finds objects by bakefarm's ids: paths of names, in which a repeat gets #2, #3 and so on.</summary>
    public sealed class NodePaths
    {
        readonly Dictionary<string, Transform> nodes = new Dictionary<string, Transform>();
        readonly Dictionary<string, int> uses = new Dictionary<string, int>();

        public NodePaths(Transform root)
        {
            if (root == null) return;
            AddChildren(root, "");
            // An importer may make a file's only root node the prefab itself, or put it below.
            if (root.childCount == 1) AddChildren(root.GetChild(0), "");
            Add(root, "");
        }

        public T Find<T>(string path) where T : Component
        {
            Transform node;
            return nodes.TryGetValue(path, out node) ? node.GetComponent<T>() : null;
        }

        void Add(Transform node, string prefix)
        {
            string wanted = prefix + node.name;
            string path = wanted;
            if (!uses.ContainsKey(wanted)) uses[wanted] = 1;
            while (nodes.ContainsKey(path)) path = wanted + "#" + ++uses[wanted];
            nodes[path] = node;
            AddChildren(node, path + "/");
        }

        void AddChildren(Transform parent, string prefix)
        {
            for (int i = 0; i < parent.childCount; i++) Add(parent.GetChild(i), prefix);
        }
    }
}
