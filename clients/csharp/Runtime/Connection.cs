#nullable enable
using System;
using System.Collections.Generic;
using System.Threading;
using Newtonsoft.Json.Linq;

namespace Runebus
{
    /// <summary>A socket that is always there: it connects again, logs in again, and keeps its token fresh.</summary>
    internal sealed class Connection
    {
        private const double HeartbeatSeconds = 15;
        // The transport reads on while a paused game doesn't. Past this, the client resumes on a new socket instead.
        private const int MaxUnreadChars = 8 * 1024 * 1024;

        private readonly Api api;
        private readonly EventLoop loop;
        private readonly ITransport transport;
        private readonly Action<ConnectionStatus>? onStatus;
        private ISocket? socket;
        // The alarms that end with the socket. Each socket has a set of its own.
        private HashSet<IDisposable> alarms = new();
        private int failures;

        public Connection(Api api, EventLoop loop, ITransport transport, Action<ConnectionStatus>? onStatus)
        {
            (this.api, this.loop, this.transport, this.onStatus) = (api, loop, transport, onStatus);
        }

        public event Action? Opened;
        public event Action<JObject>? Received;
        /// <summary>Connecting again wouldn't help.</summary>
        public event Action<RunebusException>? Refused;

        public ConnectionStatus Status { get; private set; }

        /// <summary>How many ms the server's clock is ahead.</summary>
        public long ClockOffset { get; private set; }

        /// <summary>Before the welcome nothing is sent, so send it again on <see cref="Opened"/>.</summary>
        public void Post(string text)
        {
            if (Status == ConnectionStatus.Open) socket?.Send(text);
            else if (Status == ConnectionStatus.Closed) Connect();
        }

        /// <summary>Skipped if the socket has changed by then.</summary>
        public void Later(double seconds, Action action)
        {
            IDisposable? alarm = null;
            alarms.Add(alarm = loop.Later(seconds, () =>
            {
                alarms.Remove(alarm!);
                action();
            }));
        }

        public void Close() => HangUp(ConnectionStatus.Closed);

        private void Connect()
        {
            var own = alarms;
            Problem? farewell = null;
            var (isHeard, isFlooded, unread) = (false, false, 0);

            void IfCurrent(Action action) => loop.Post(() =>
            {
                if (own == alarms) action();
            });

            void Heartbeat()
            {
                if (!isHeard)
                {
                    Recover(null);
                    return;
                }
                isHeard = false;
                Post("{\"type\":\"ping\"}");
                Later(HeartbeatSeconds, Heartbeat);
            }

            void Read(string text)
            {
                Interlocked.Add(ref unread, -text.Length);
                isHeard = true;
                if (JsonText.TryParse(text) is not JObject message)
                {
                    Recover(null);
                    return;
                }
                var type = JsonText.StringAt(message, "type");
                if (type == "problem" && Problem.FromJson(message) is { Subscription: null } problem) farewell = problem;
                else if (type is "welcome" or "outcome" or "update" or "subscribed" or "pong") farewell = null;
                if (type == "welcome") Greet(Welcome.FromJson(message));
                else Received?.Invoke(message);
            }

            void OnText(string text)
            {
                if (isFlooded) return;
                isFlooded = Interlocked.Add(ref unread, text.Length) - text.Length > MaxUnreadChars;
                if (isFlooded) IfCurrent(() => Recover(null));
                else IfCurrent(() => Read(text));
            }

            var url = new Uri($"ws{api.Url.Substring("http".Length)}/v1/socket");
            socket = transport.Connect(url, () => IfCurrent(SayHello), OnText, () => IfCurrent(() => Recover(farewell)));
            Later(HeartbeatSeconds, Heartbeat);
            SetStatus(ConnectionStatus.Connecting);
        }

        private void SayHello() => socket?.Send(new Hello(api.Token ?? "").ToString());

        private void Greet(Welcome welcome)
        {
            ClockOffset = welcome.Now - DateTimeOffset.UtcNow.ToUnixTimeMilliseconds();
            failures = 0;
            if (api.Login != null) Later(Math.Max(welcome.ExpiresIn * 0.7, 0.5), () => RefreshThen(SayHello));
            if (Status == ConnectionStatus.Open) return;
            SetStatus(ConnectionStatus.Open);
            Opened?.Invoke();
        }

        /// <param name="farewell">Why the gateway closed the socket, if it said.</param>
        private void Recover(Problem? farewell)
        {
            HangUp(ConnectionStatus.Connecting);
            var error = farewell is null ? null : new RunebusException(farewell);
            var wait = (error?.RetryAfter ?? 0) + loop.Backoff(failures++);
            if (error is null || error.RetryAfter != null) Later(wait, Connect);
            else if (error.IsStaleToken && api.Login != null) Later(wait, () => RefreshThen(Connect));
            else Refused?.Invoke(error);
        }

        private void RefreshThen(Action next)
        {
            var own = alarms;
            api.Refresh(error =>
            {
                if (own != alarms) return;
                if (error is { RetryAfter: null, Code: not "unreachable" }) Refused?.Invoke(error);
                else next();
            });
        }

        private void HangUp(ConnectionStatus status)
        {
            foreach (var alarm in alarms) alarm.Dispose();
            alarms = new();
            socket?.Dispose();
            socket = null;
            SetStatus(status);
        }

        private void SetStatus(ConnectionStatus status)
        {
            if (status == Status) return;
            Status = status;
            loop.CallBack(() => onStatus?.Invoke(status));
        }
    }
}
