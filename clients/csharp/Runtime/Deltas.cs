#nullable enable
using System.Globalization;
using System.Linq;
using Newtonsoft.Json.Linq;

namespace Runebus
{
    /// <summary>Makes a subscription's deltas whole again.</summary>
    internal static class Deltas
    {
        private static readonly string[] NeverInParts =
            { "type", "stream", "version", "at", "events", "narration", "subscription", "view" };

        /// <summary>The update with its view and its other parts. It takes apart `before`, the whole update before it.</summary>
        public static JObject Whole(JObject? before, JObject update)
        {
            var (patch, partsPatch) = (Take(update, "patch"), Take(update, "parts_patch"));
            if (before is null) return update;
            if (patch is JArray) update["view"] = Applied(Take(before, "view")!, patch);
            if (partsPatch is JArray)
            {
                foreach (var name in NeverInParts) before.Remove(name);
                Applied(before, partsPatch);
                foreach (var part in before.Properties().ToList()) update[part.Name] = Take(before, part.Name);
            }
            return update;
        }

        // Newtonsoft copies a value that still has a parent.
        private static JToken? Take(JObject json, string name)
        {
            if (json.Property(name) is not JProperty property) return null;
            var value = property.Value;
            property.Value = JValue.CreateNull();
            property.Remove();
            return value;
        }

        // The gateway only adds, removes and replaces, and never the whole document.
        private static JToken Applied(JToken document, JToken patch)
        {
            foreach (var step in patch)
            {
                var (op, value) = ((string)step["op"]!, step["value"] ?? JValue.CreateNull());
                var keys = ((string)step["path"]!).Split('/').Select(key => key.Replace("~1", "/").Replace("~0", "~")).ToList();
                var last = keys[keys.Count - 1];
                var parent = keys.GetRange(1, keys.Count - 2)
                    .Aggregate(document, (node, key) => node is JArray ? node[Index(key)]! : node[key]!);
                if (parent is JArray items)
                {
                    if (op != "add") items.RemoveAt(Index(last));
                    if (op != "remove") items.Insert(Index(last), value);
                }
                else if (op == "remove") ((JObject)parent).Remove(last);
                else parent[last] = value;
            }
            return document;
        }

        private static int Index(string key) => int.Parse(key, CultureInfo.InvariantCulture);
    }
}
