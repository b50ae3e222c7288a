#nullable enable
using System.IO;
using Newtonsoft.Json;
using Newtonsoft.Json.Linq;

namespace Runebus
{
    /// <summary>
    /// A JSON object. The generated classes add typed properties, which read and write <see cref="Json"/>.
    /// So unknown fields are kept, and there is no reflection for code stripping to break.
    /// </summary>
    public class JsonMessage
    {
        public JsonMessage(JObject json) => Json = json;

        protected JsonMessage(Received received) => Json = (JObject)received.Json;

        public JObject Json { get; }

        /// <summary>The name of a command or an event, such as "end_turn".</summary>
        public string? Type => JsonText.StringAt(Json, "type");

        public static implicit operator JsonMessage(JObject json) => new JsonMessage(json);

        public override string ToString() => JsonText.Write(Json);

        /// <summary>The gateway leaves out a field that has its default.</summary>
        protected T GetField<T>(string name, JsonAs<T> shape, string defaultJson = "null") =>
            shape.Read(Json[name] ?? JsonText.Parse(defaultJson));

        protected void SetField<T>(string name, JsonAs<T> shape, T value) => Json[name] = shape.Write(value);

        /// <summary>Tells the constructor that wraps JSON from the one that takes the fields.</summary>
        protected readonly struct Received
        {
            public readonly JToken Json;

            public Received(JToken json) => Json = json;
        }
    }

    public static class JsonText
    {
        /// <summary>Unlike JToken.Parse, this leaves a string that looks like a date as it is.</summary>
        public static JToken Parse(string text)
        {
            using var reader = new JsonTextReader(new StringReader(text))
            {
                DateParseHandling = DateParseHandling.None,
                MaxDepth = 256,
            };
            var json = JToken.ReadFrom(reader);
            // This throws if anything but a comment follows.
            reader.Read();
            return json;
        }

        public static string Write(JToken json) => json.ToString(Formatting.None);

        /// <summary>Null for what isn't JSON, such as a proxy's page.</summary>
        internal static JToken? TryParse(string text)
        {
            try
            {
                return Parse(text);
            }
            catch (JsonException)
            {
                return null;
            }
        }

        internal static string? StringAt(JToken? json, string name) =>
            (json as JObject)?[name] is JValue { Value: string text } ? text : null;
    }
}
