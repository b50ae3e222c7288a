#nullable enable
using System.Collections.Generic;
using System.Linq;
using System.Text;
using Newtonsoft.Json.Linq;

namespace Runebus
{
    /// <summary>The commands that have no outcome yet. Each is sent again, under its id, until it has one.</summary>
    internal sealed class Commands
    {
        private const int MaxMessageBytes = 32 * 1024;

        private readonly Connection connection;
        private readonly EventLoop loop;
        // A list, since they are sent again in their first order.
        private readonly List<Pending> waiting = new();

        public Commands(Connection connection, EventLoop loop)
        {
            (this.connection, this.loop) = (connection, loop);
            connection.Opened += () => waiting.ForEach(pending => connection.Post(pending.Text));
            connection.Received += Receive;
        }

        public void Send(Send message, double timeout, Call<Outcome> call)
        {
            var (id, text) = (message.Id, message.ToString());
            var pending = Find(id);
            // The gateway couldn't say which message the first two refusals were for.
            if (id.Length is 0 or > 200 || id.Any(letter => letter is < '!' or > '~'))
                call.Fail(new RunebusException("bad_request", "an id is 1 to 200 visible ASCII characters"));
            else if (Encoding.UTF8.GetByteCount(text) > MaxMessageBytes)
                call.Fail(new RunebusException("too_large", "the command is too large"));
            else if (pending != null && pending.Text != text)
                call.Fail(new RunebusException("id_reused", $"another command with the id {id} is still waiting for its outcome"));
            else
                Await(pending ?? Begin(id, text), timeout, call);
        }

        /// <param name="cause">Without one, the client was closed.</param>
        public void FailAll(RunebusException? cause)
        {
            foreach (var pending in waiting.ToList())
                foreach (var call in pending.Calls.ToList())
                    call.Fail(cause ?? RunebusException.Closed(pending.Id));
        }

        private Pending? Find(string? id) => waiting.Find(pending => pending.Id == id);

        private Pending Begin(string id, string text)
        {
            var pending = new Pending(id, text);
            connection.Post(text);
            waiting.Add(pending);
            return pending;
        }

        private void Await(Pending pending, double timeout, Call<Outcome> call)
        {
            var alarm = loop.Later(timeout, () =>
                call.Fail(new RunebusException("outcome_unknown", "the gateway is away or busy", id: pending.Id)));
            pending.Calls.Add(call);
            call.OnEnd += () =>
            {
                alarm.Dispose();
                pending.Calls.Remove(call);
                if (pending.Calls.Count == 0) waiting.Remove(pending);
            };
        }

        private void Receive(JObject message)
        {
            if (JsonText.StringAt(message, "type") != "outcome") return;
            var outcome = Outcome.FromJson(message);
            if (Find(outcome.Id) is not Pending pending) return;

            void Resend()
            {
                if (pending.Calls.Count > 0) connection.Post(pending.Text);
            }

            if (outcome.RetryAfter is double seconds) connection.Later(seconds, Resend);
            else
            {
                pending.Calls[0].Succeed(outcome);
                Resend();
            }
        }

        private sealed class Pending
        {
            public readonly string Id, Text;
            // Each gets an outcome of its own, in turn, so only the first isn't a retry.
            public readonly List<Call<Outcome>> Calls = new();

            public Pending(string id, string text) => (Id, Text) = (id, text);
        }
    }
}
