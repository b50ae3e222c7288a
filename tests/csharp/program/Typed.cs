using System;
using System.Collections;
using System.Collections.Generic;
using System.Linq;
using System.Reflection;
using System.Runtime.CompilerServices;
using System.Threading.Channels;
using System.Threading.Tasks;
using Newtonsoft.Json.Linq;
using Runebus;
using Runebus.Games;
using Runebus.Kinds;
using static Check;

/// <summary>The generated types, with a real gateway's updates.</summary>
static class Typed
{
    static readonly string[] Parts = { "view", "moves", "text", "previews", "side" };
    static readonly SortedSet<string> read = new();

    /// <summary>Plays a little of each game, and then reads each kind's stream. It prints the classes that it has met.</summary>
    public static async Task ReadEverything(string url, string games, string kinds)
    {
        using var client = new RunebusClient(url);
        await client.JoinAsGuestAsync();
        var commands = new (string, JsonMessage)[]
        {
            ("wallet", new Wallet.OpenWallet()), ("album", new Album.OpenAlbum()), ("rewards", new Rewards.ClaimStreak()),
            ("clan", new Clan.Found(name: "Owls")),
        };
        var streams = new Dictionary<string, string>();
        foreach (var (kind, command) in commands)
        {
            var outcome = await client.SendAsync(kind, command);
            Equal(null, outcome.Error);
            streams[kind] = outcome.Stream;
        }
        foreach (var game in games.Split(',')) await Play(client, game);
        foreach (var kind in kinds.Split(','))
        {
            // Sagas write some of these streams, so it waits for the first events and for a view.
            var updates = Follow(client, streams.GetValueOrDefault(kind, kind), 0);
            Update update;
            do Read(update = await updates.ReadAsync(), $"Kinds.{kind}");
            while (update.View is null);
        }
        Console.WriteLine(string.Join("\n", read));
    }

    public static async Task SendAwkwardFields(string url)
    {
        using var client = new RunebusClient(url);
        await client.JoinAsGuestAsync();
        var match = await Start(client, "awkward");
        var command = new Awkward.Place(from: (1, 2), @class: "2026-01-02T03:04:05+06:00", placeValue: Awkward.Colour.DarkRed)
        {
            JsonValue = new Dictionary<string, IReadOnlyList<long?>> { ["a"] = new long?[] { 1, null } },
            Pieces = new JsonMessage[] { new Awkward.Stone(weight: 0.5), new Awkward.Stick() },
        };
        Equal((3, "a \"b\""), (command.Count, command.Text));
        Equal(false, command.Json.ContainsKey("count"));
        var outcome = await client.SendAsync(match, command);
        Equal(null, outcome.Error);

        var update = await Follow(client, match, outcome.Version - 1).ReadAsync();
        var placed = Awkward.EventsOf(update).OfType<Awkward.Placed>().Single().Place;
        Equal(((1L, 2L), "2026-01-02T03:04:05+06:00", "dark red"), (placed.From, placed.Class, placed.PlaceValue));
        Equal((null, 0.5), (placed.JsonValue["a"][1], ((Awkward.Stone)placed.Pieces[0]).Weight));
        Equal("leaf", Awkward.ViewOf(update).Tree.Children[0].Type);

        update.Json["events"] = JsonText.Parse("[{\"type\": \"comet_passed\"}]");
        Equal(("comet_passed", typeof(JsonMessage)), (Awkward.EventsOf(update)[0].Type, Awkward.EventsOf(update)[0].GetType()));
        update.Json.Remove("view");
        Throws<InvalidOperationException>(() => Awkward.ViewOf(update));
    }

    static ChannelReader<Update> Follow(RunebusClient client, string stream, long? after)
    {
        var updates = Channel.CreateUnbounded<Update>();
        client.Subscribe(stream, update => updates.Writer.TryWrite(update), Unexpected, after, Parts);
        return updates.Reader;
    }

    static async Task<string> Start(RunebusClient client, string game)
    {
        var outcome = await client.SendAsync("profile", new Profile.PlayBot(game) { Bot = "random" });
        Equal(null, outcome.Error);
        var profile = Follow(client, "profile", outcome.Version - 1);
        while (true)
        {
            foreach (var happened in Profile.EventsOf(await profile.ReadAsync()))
            {
                if (happened is Profile.TicketClosed closed) throw new Exception(closed.Message);
                if (happened is Profile.TicketMatched matched) return matched.Match;
            }
        }
    }

    static async Task Play(RunebusClient client, string game)
    {
        var (match, random, played) = (await Start(client, game), new Random(1), 0);
        await foreach (var update in Follow(client, match, 0).ReadAllAsync())
        {
            Read(update, $"Games.{game}");
            if (update.Match!.Finished != null) return;
            if (!update.Waiting!.Contains(update.Match.Seat!.Value)) continue;
            var moves = update.Moves!.Where(move => move.Type is not ("undo" or "redo" or "resign")).ToList();
            var move = moves.Count > 0 && played++ < 20 ? moves[random.Next(moves.Count)] : new Awkward.Resign();
            await client.SendAsync(match, move, expect: update.Version);
        }
    }

    static void Read(Update update, string name)
    {
        ReadAll(update);
        var types = typeof(Profile).Assembly.GetType($"Runebus.{name.Replace("_", "")}", throwOnError: true, ignoreCase: true)!;
        foreach (var part in new[] { "Events", "Moves", "View" }.Where(part => update.Json[part.ToLower()] != null))
        {
            var value = types.GetMethod($"{part}Of")!.Invoke(null, new object[] { update });
            if (value is IEnumerable<JsonMessage> messages)
                Equal(null, messages.FirstOrDefault(message => message.GetType() == typeof(JsonMessage)));
            ReadAll(value);
            read.Add($"{name}.{part}");
        }
    }

    /// <summary>Reads every property, and writes it to an empty twin, which must then have all of the JSON.</summary>
    static void ReadAll(object? value)
    {
        if (value is JsonMessage message && message.GetType() != typeof(JsonMessage))
        {
            var type = message.GetType();
            var start = message.Type is null ? new JObject() : new JObject { ["type"] = message.Type };
            var twin = (JsonMessage)type.GetMethod("FromJson")!.Invoke(null, new object[] { start })!;
            foreach (var property in type.GetProperties(BindingFlags.Public | BindingFlags.Instance | BindingFlags.DeclaredOnly))
            {
                var field = property.GetValue(message);
                if (field is null && new NullabilityInfoContext().Create(property).ReadState == NullabilityState.NotNull)
                    throw new Exception($"{type}.{property.Name} is null in {message}");
                ReadAll(field);
                property.SetValue(twin, field);
            }
            foreach (var (name, json) in message.Json)
            {
                if (!JToken.DeepEquals(json, twin.Json[name])) throw new Exception($"{type} reads {name}: {json} as {twin.Json[name]}");
            }
        }
        else if (value is ITuple tuple) for (var at = 0; at < tuple.Length; at++) ReadAll(tuple[at]);
        else if (value is IEnumerable items and not (string or JToken)) foreach (var item in items) ReadAll(item);
        else if (value?.GetType().Name == "KeyValuePair`2") ReadAll(value.GetType().GetProperty("Value")!.GetValue(value));
    }
}
