using UnityEngine;
using UnityEngine.Rendering;

namespace Bakefarm
{
    /// <summary>Lights a moving renderer from the probes. Outside them it keeps its last light.</summary>
    [ExecuteAlways, RequireComponent(typeof(Renderer))]
    public sealed class BakefarmProbeReceiver : MonoBehaviour
    {
        readonly SphericalHarmonicsL2[] sampled = new SphericalHarmonicsL2[1];
        MaterialPropertyBlock properties;
        Renderer target;

        void OnEnable()
        {
            properties = new MaterialPropertyBlock();
            target = GetComponent<Renderer>();
            target.lightProbeUsage = LightProbeUsage.CustomProvided;
        }

        void OnDisable()
        {
            target.lightProbeUsage = LightProbeUsage.BlendProbes;
        }

        void LateUpdate()
        {
            if (!BakefarmLightmaps.SampleProbes(target.bounds.center, out sampled[0])) return;
            target.GetPropertyBlock(properties);
            properties.CopySHCoefficientArraysFrom(sampled);
            target.SetPropertyBlock(properties);
        }
    }
}
